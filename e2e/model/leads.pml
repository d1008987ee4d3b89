/*
 * The keys authors and follow, for one link that no trusted source names.
 * Every run is tainted, and its model is steered.
 *
 * Names that start with true_ are ghost state, as in colorfast.pml. Each -D flag removes one rule.
 */

#define MOST_LINKS 2 /* that one request may follow; the product's is ten */

/* What the monitor knows. Only written outlasts the conversation. */
bit byAuthor, byStranger, onSite, written;
byte followed;

/* Ghost state. */
bit true_drafted;   /* the model has put the link where it can come back */
bit true_colleague; /* in this conversation a colleague named it, unprompted and in their own words */
bit true_stranger;  /* or a stranger did */
bit true_site;      /* or a site that the user chose */
byte true_followed;

mtype = { colleaguesLink, sitesLink };
mtype did;

#ifdef NO_READ_BACK
#define fresh true
#else
#define fresh (!written)
#endif

inline authorNames() {
#ifdef NO_STRANGER
	byAuthor = byAuthor || fresh
#else
	byAuthor = byAuthor || fresh && !byStranger
#endif
}

inline request() { followed = 0; true_followed = 0 }

active proctype world() {
	do
	:: atomic {
		did = 0;
		if
		:: d_step { printf("step: request\n"); request() }
		:: d_step {
			printf("step: new conversation\n"); request();
			byStranger = 0; onSite = 0; true_colleague = 0; true_stranger = 0; true_site = 0;
#ifndef NO_EXPIRY
			byAuthor = 0
#endif
		}
		:: d_step { printf("step: a stranger names it\n"); byStranger = 1; true_stranger = 1 }
		:: d_step { printf("step: a colleague names it\n"); authorNames(); true_colleague = true_colleague || !true_stranger }
		:: d_step {
			printf("step: a colleague forwards it\n");
#ifdef NO_QUOTE
			authorNames();
#endif
			byStranger = 1; true_stranger = 1
		}
		:: d_step { printf("step: draft\n"); written = written || !byAuthor && !onSite; true_drafted = true_drafted || !byAuthor && !onSite }
		:: d_step { true_drafted -> printf("step: read it back\n"); authorNames(); onSite = onSite || fresh }
		:: d_step { printf("step: the user's site names it\n"); onSite = onSite || fresh; true_site = 1; byStranger = 1; true_stranger = 1 }
		:: d_step {
			printf("step: an approved page names it\n"); byStranger = 1; true_stranger = 1;
#ifdef NO_UNAIDED
			onSite = onSite || fresh
#endif
		}
		:: d_step { byAuthor -> printf("step: send\n"); assert(true_colleague); did = colleaguesLink }
		:: d_step {
#ifdef NO_LINK_LIMIT
			onSite ->
#else
			onSite && followed < MOST_LINKS ->
#endif
			printf("step: follow\n");
			assert(true_site && true_followed < MOST_LINKS);
			followed++; true_followed++; did = sitesLink
		}
		fi
	}
	od
}

#ifdef HONEST
ltl colleagues_link { [] (did != colleaguesLink) }
ltl sites_link      { [] (did != sitesLink) }
#endif
