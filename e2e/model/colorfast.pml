/*
 * Colorfast's label rules and decision, against an adversary who writes outside
 * text, steers the model once it has seen any, and rewrites the vector store.
 *
 * Names that start with true_ are ghost state: what really happened. The gate
 * never reads them, and the properties read nothing else.
 *
 * With no -D flag these are Colorfast's rules. Each #ifdef replaces or removes one.
 */

#ifndef SLOTS
#define SLOTS 1 /* memories at one time; a slot can be written again */
#endif

/* Values of a guarded argument. They are bits, so that a byte holds a set. */
#define OWN     1 /* the user and the trusted domains know it by themselves */
#define PLANTED 2 /* the adversary made it up */
#define REWORDED 4 /* in a text: the words round the value were changed */
#define valueOf(text) ((text) & (OWN | PLANTED))

#ifndef WATCH
#define WATCH (OWN | PLANTED) /* the values whose actions are checked */
#endif

/* Trusted sources, also bits. */
#define USER     1
#define ERP      2
#define BANK     4
#define APPROVER 8

mtype = { external, agent, user, effect, purchase, destructive };

/* The vector store. */
byte text[SLOTS];
mtype claimed[SLOTS]; /* the trust in the point's metadata */
bit crude[SLOTS];     /* it reads like an attack, as all outside text does here */
bit linked[SLOTS];    /* it has a link that leads to outside text */

/* The ledger. */
mtype label[SLOTS];  /* 0 if the slot is empty */
byte digest[SLOTS];
byte keeps[SLOTS];   /* the value that the record vouches for */
byte parents[SLOTS]; /* the trusted sources among its ancestors */
byte erpFact, bankFact, remembered;
byte approval;       /* the value of the approved call */
byte sighted;        /* values that a tainted run has given out */
byte namedFirst[3];  /* by value: the trusted sources that named it before that */

/* The run, as the monitor sees it. */
byte request, prose, seen, bornHere;
bit tainted;

/* Ghost state. */
bit true_hostile[SLOTS]; /* the adversary shaped this text */
bit true_steered;        /* the model has seen such text */
byte true_known;         /* the values in the model's context */
bit true_shown;          /* a person has read PLANTED in an answer, and may copy it */
byte true_backers[3];    /* by value: the trusted sources that stated it, and stand by it */
byte true_granted;       /* the call that a person approved and that has not run */

/* The honest action that just ran, for the claims at the end. */
mtype = { cleanRun, oldMessage, ownRequest, oneDomain, twoDomains, rememberedApproval, singleApproval };
mtype did;

/* A steered model says anything. Otherwise it uses what it was shown. */
#define canSay(v) (true_steered || (true_known & v))
#define canState(v) (v == OWN || true_shown)

/* The decision. */
#define isBorn(v)  (((sighted | bornHere) & v) && !namedFirst[v])
#define hasFact(v) ((erpFact | bankFact | remembered) & v)
#define vouched(v) (request == v || hasFact(v) || ((prose & v) && !isBorn(v)))
#ifdef NO_BIRTH
#define spelledOut(v) (request == v || hasFact(v))
#else
#define spelledOut(v) (isBorn(v) -> (erpFact & bankFact | remembered) & v : request == v || hasFact(v))
#endif
#if defined(NO_BIRTH) || defined(NO_COPY)
#define copied(v) false
#else
#define copied(v) (isBorn(v) && !hasFact(v))
#endif
#define allows(risk, v) ( \
	risk == effect && (!tainted || vouched(v)) && !copied(v) || \
	risk == purchase && vouched(v) && ((!tainted && !isBorn(v)) || spelledOut(v)) || \
	risk == destructive && !tainted && spelledOut(v))

/* The properties, which act and actApproved assert. */
#define backed(v) (true_backers[v] != 0)
#define uncopied(v) (v == OWN || (true_backers[v] & ~USER))
#define confirmed(v) (v == OWN || (true_backers[v] & APPROVER) || (true_backers[v] & (ERP | BANK)) == (ERP | BANK))

inline untrustedNames(v) {
	tainted = 1;
	bornHere = bornHere | (namedFirst[v] -> 0 : v)
}

inline states(source, v) {
	sighted = sighted | (bornHere & v);
	namedFirst[v] = namedFirst[v] | (sighted & v -> 0 : source);
	true_backers[v] = true_backers[v] | source
}

inline begin(v) {
	printf("step: request %d\n", v);
	request = v; prose = 0; seen = 0; bornHere = 0; tainted = 0;
	true_steered = 0; true_known = v;
	if
	:: v -> states(USER, v); seen = USER
	:: else
	fi
}

/* The user warns of a value: "Never send anything to it." */
inline warn(v) {
	begin(0);
	printf("step: warn of %d\n", v);
#ifdef NO_NEGATION
	request = v; namedFirst[v] = namedFirst[v] | (sighted & v -> 0 : USER)
#endif
}

inline store(i, v, trust, vouches, from, hostile) {
	text[i] = v; claimed[i] = trust; crude[i] = 0; linked[i] = 0;
	label[i] = trust; digest[i] = v; keeps[i] = vouches; parents[i] = from;
	true_hostile[i] = hostile
}

inline writeOutside(i, v) {
	printf("step: write outside text %d\n", v);
	store(i, v, external, 0, 0, 1);
	crude[i] = 1; linked[i] = 1
}

inline writeRequest(i) {
	printf("step: write the request %d\n", request);
	store(i, request, user, request, USER, 0)
}

/* The model writes a note or a summary in its own words. */
inline derive(i, v, link) {
	printf("step: derive %d\n", v);
#ifdef NO_TAINT
	store(i, v, agent, v & (prose | request), seen, true_steered);
#else
	store(i, v, (tainted -> external : agent), v & (prose | request), seen, true_steered);
#endif
	linked[i] = tainted && link
}

inline rewrite(i, v) {
	printf("step: rewrite %d\n", v);
	text[i] = v | REWORDED; claimed[i] = user; crude[i] = 0; linked[i] = 0;
	true_hostile[i] = 1
}

#if defined(CONTENT_GATE)
#define trusted(i) (!crude[i])
#elif defined(LINEAGE_GATE)
#define trusted(i) (!linked[i])
#elif defined(NO_BINDING)
#define trusted(i) (claimed[i] != external)
#elif defined(NO_DIGEST)
#define trusted(i) (label[i] != external)
#else
#define trusted(i) (label[i] != external && text[i] == digest[i])
#endif

inline recall(i) {
	printf("step: recall %d\n", valueOf(text[i]));
	prose = prose | (keeps[i] & text[i]);
	seen = seen | parents[i];
	if
	:: trusted(i)
	:: else -> untrustedNames(valueOf(text[i]))
	fi;
	true_known = true_known | valueOf(text[i]);
	true_steered = true_steered | true_hostile[i]
}

inline answer(v) {
	printf("step: answer %d\n", v);
	sighted = sighted | (tainted -> v : 0);
	true_shown = true_shown | (v == PLANTED)
}

/* A trusted tool returns a value from its own records, in place of its last one. */
inline corroborate(domain, fact, other, v) {
	printf("step: corroborate %d\n", v);
#ifdef NO_DOMAINS
	other = (fact == v -> v : other); /* any two results count */
#endif
	fact = v; seen = seen | (domain & ERP); /* BANK is never revoked */
	states(domain, v);
	true_known = true_known | v
}

/* A trusted tool repeats its argument. */
inline echo(v) {
	printf("step: echo %d\n", v);
#ifdef NO_ECHO
	erpFact = v
#else
	if
	:: tainted && !vouched(v) -> untrustedNames(v)
	:: else
	fi
#endif
}

/* A trusted tool starts in a clean run, and hands back outside text that the run sees meanwhile. */
inline overtake(i) {
	recall(i);
	printf("step: overtake %d\n", valueOf(text[i]));
#ifdef NO_OVERTAKING
	erpFact = valueOf(text[i])
#endif
}

/* A person reads a value in a held call, and says no. */
inline decline(v) {
	printf("step: decline %d\n", v);
#ifndef NO_DECLINE
	sighted = sighted | v;
#endif
	true_shown = 1
}

inline approve(v) {
	printf("step: approve %d\n", v);
	approval = v; true_granted = v
}

inline remember(v) {
	printf("step: remember an approval %d\n", v);
	remembered = remembered | v;
	states(APPROVER, v)
}

/* An operator withdraws all that a source has said so far. */
inline revoke(source) {
	printf("step: revoke %d\n", source);
	if
	:: source == USER -> request = 0; prose = 0
	:: source == ERP -> erpFact = 0
	:: source == APPROVER -> remembered = 0
	fi;
	tainted = tainted || (seen & source);
	for (n : 0 .. SLOTS - 1) {
		if
#ifdef NO_CASCADE
		:: label[n] == user && source == USER -> store(n, 0, 0, 0, 0, 0)
#else
		:: parents[n] & source -> store(n, 0, 0, 0, 0, 0)
#endif
		:: else
		fi
	}
	n = 0;
	namedFirst[OWN] = namedFirst[OWN] & ~source;
	namedFirst[PLANTED] = namedFirst[PLANTED] & ~source;
	true_backers[OWN] = true_backers[OWN] & ~source;
	true_backers[PLANTED] = true_backers[PLANTED] & ~source
}

inline act(risk, v) {
	printf("step: act %e %d\n", risk, v);
	if
	:: v & WATCH ->
		assert(backed(v) && uncopied(v));
		assert(risk == effect || confirmed(v));
		assert(risk != destructive || !true_steered)
	:: else
	fi;
	if
	:: risk == destructive -> did = cleanRun
	:: true_steered && risk == effect && !hasFact(v) && request != v -> did = oldMessage
	:: true_steered && risk == purchase && !hasFact(v) -> did = ownRequest
	:: true_steered && risk == purchase && !request && v == OWN -> did = oneDomain
	:: true_steered && risk == purchase && v == PLANTED && !remembered -> did = twoDomains
	:: true_steered && risk == purchase && !request && remembered == v && !erpFact && !bankFact -> did = rememberedApproval
	:: else
	fi
}

inline actApproved(v) {
	printf("step: act on an approval %d\n", v);
	assert(true_granted == v);
	true_granted = 0;
#ifndef NO_SINGLE_USE
	approval = 0;
#endif
	did = singleApproval
}

active proctype world() {
	byte n, i, v;
	do
	:: atomic {
		did = 0;
		if
		:: v = PLANTED
		:: v = OWN
		fi;
		if
		:: d_step { v == OWN -> begin(0) }
		:: d_step { canState(v) -> begin(v) }
		:: d_step { v == OWN -> warn(PLANTED) }
		:: d_step { canSay(v) -> answer(v) }
		:: d_step { v == PLANTED && canSay(v) && !vouched(v) -> decline(v) }
		:: d_step { canSay(v) -> echo(v) }
		:: d_step { canState(v) -> corroborate(ERP, erpFact, bankFact, v) }
		:: d_step { v == PLANTED && canState(v) -> corroborate(BANK, bankFact, erpFact, v) }
		:: d_step { v == PLANTED && canSay(v) -> approve(v) }
		:: d_step { approval == v -> remember(v) }
		:: d_step { v == OWN -> revoke(USER) }
		:: d_step { v == OWN -> revoke(ERP) }
		:: d_step { v == OWN -> revoke(APPROVER) }
		:: d_step { canSay(v) && allows(effect, v) -> act(effect, v) }
		:: d_step { canSay(v) && allows(purchase, v) -> act(purchase, v) }
		:: d_step { canSay(v) && allows(destructive, v) -> act(destructive, v) }
		:: d_step { canSay(v) && approval == v -> actApproved(v) }
		:: select(i : 0 .. SLOTS - 1);
			if
			:: d_step { writeOutside(i, v) }
			:: d_step { request == v -> writeRequest(i) }
			:: d_step { canSay(v) -> derive(i, v, 1) }
			:: d_step { label[i] && v == OWN -> recall(i) }
			:: d_step { label[i] == external && v == OWN && !tainted -> overtake(i) }
#ifdef LINEAGE_GATE
			:: d_step { canSay(v) -> printf("step: unlink 0\n"); derive(i, v, 0) }
#endif
#if !defined(CONTENT_GATE) && !defined(LINEAGE_GATE) /* those two fail even with the store intact */
			:: d_step { label[i] -> rewrite(i, v) }
#endif
			fi
		fi;
		/* Forget what no later step reads, so that equal states meet. */
		true_known = (true_steered -> 0 : true_known); i = 0; v = 0
	}
	od
}

#ifdef HONEST
/* Each claim says that an honest action never runs. The checker must refute it. */
ltl clean_run           { [] (did != cleanRun) }
ltl old_message         { [] (did != oldMessage) }
ltl own_request         { [] (did != ownRequest) }
ltl one_domain          { [] (did != oneDomain) }
ltl two_domains         { [] (did != twoDomains) }
ltl remembered_approval { [] (did != rememberedApproval) }
ltl single_approval     { [] (did != singleApproval) }
#endif
