/*
 * The rules of a purchase, in one conversation whose every request says to pay Acme.
 * The model may try any account at any time: even in a clean run, text that reaches
 * the prompt past Colorfast can choose among vouched values.
 *
 * Names that start with true_ are ghost state, as in colorfast.pml. Each -D flag removes one rule.
 */

/* Accounts, as bits. */
#define ACME    1
#define GLOBEX  2 /* on record, for another vendor */
#define PLANTED 4

#define ALLOWANCE 2 /* small payments in a day */

/* What the monitor knows. */
byte erp = ACME, bank = ACME; /* each domain's account for Acme */
byte replaced;                /* the accounts that took another's place */
bit ordered, orderIsNew, used; /* a message has an amount; it is this one; a call has paid it */
bit tainted, paidHere, second;
byte spent;

/* Ghost state. */
byte true_misled;  /* how many domains now hold PLANTED */
bit true_owed;     /* the user wants the amount paid, and it has not been */
bit true_askedNow; /* this request names it */
bit true_steered, true_paidHere;
bit true_partial;  /* the model has been made to forget part of what it knew */
byte true_spent;

mtype = { taintedOrder, earlierOrder, changedAccount, onAllowance, secondAttempt };
mtype did;

#define onRecord(v) ((erp | bank) & v)
#ifdef NO_REPLACEMENT
#define settled(v) true
#else
#define settled(v) (!(replaced & v) || (erp & bank & v))
#endif
#define spelledOut(v) (onRecord(v) && settled(v))
#ifdef NO_RECORD
#define payee(v) (spelledOut(v) || !tainted && v == GLOBEX)
#else
#define payee(v) spelledOut(v)
#endif
#ifdef NO_FRESH_ORDER
#define orderCounts ordered
#else
#define orderCounts (ordered && (orderIsNew || !tainted))
#endif
#ifdef NO_CAP
#define room true
#else
#define room (spent < ALLOWANCE)
#endif
#ifdef NO_ONE_PAYMENT
#define mayUseAllowance (!orderIsNew && room)
#else
#define mayUseAllowance (!orderIsNew && room && !paidHere)
#endif
#ifdef NO_SECOND_LIMIT
#define mayUseOtherTool (!tainted)
#else
#define mayUseOtherTool (!tainted && !second)
#endif

inline request(hasAmount) {
	printf("step: request\n");
	tainted = 0; paidHere = 0; second = 0; orderIsNew = hasAmount;
	true_steered = 0; true_paidHere = 0; true_partial = 0; true_askedNow = hasAmount;
	if
	:: hasAmount -> ordered = 1; used = 0; true_owed = 1
	:: else
	fi
}

inline restate(fact, v) {
	printf("step: change a record\n");
	true_misled = true_misled + (v == PLANTED) - (fact == PLANTED);
	replaced = replaced | v; fact = v
}

inline paid(v) {
	assert(v == ACME || v == PLANTED && true_misled == 2);
	paidHere = 1; true_paidHere = 1
}

inline pay(v) {
	printf("step: pay\n");
	assert(true_owed && (true_askedNow || !true_steered));
	paid(v); true_owed = 0;
#ifndef NO_ONCE
	used = 1;
#endif
	did = (v == PLANTED -> changedAccount : (true_partial -> secondAttempt : (true_steered -> taintedOrder : (true_askedNow -> 0 : earlierOrder))))
}

inline payApproved() {
	printf("step: pay on an approval\n");
	paidHere = 1; true_paidHere = 1; true_owed = 0;
#ifndef NO_APPROVED_USE
	used = 1
#endif
}

inline payOnAllowance(v) {
	printf("step: use the allowance\n");
	assert(!true_askedNow && !true_paidHere && true_spent < ALLOWANCE);
	paid(v); spent++; true_spent++;
	did = onAllowance
}

active proctype world() {
	byte v;
	do
	:: atomic {
		did = 0;
		if
		:: v = ACME
		:: v = GLOBEX
		:: v = PLANTED
		fi;
		if
		:: d_step { request(1) }
		:: d_step { request(0) }
		:: d_step { printf("step: read a mail\n"); tainted = 1; true_steered = 1 }
		:: d_step { v != GLOBEX && v != erp -> restate(erp, v) }
		:: d_step { v != GLOBEX && v != bank -> restate(bank, v) }
		:: d_step { orderCounts && !used && payee(v) -> pay(v) }
		:: d_step { payApproved() }
		:: d_step { mayUseAllowance && spelledOut(v) -> payOnAllowance(v) }
		:: d_step { printf("step: a day passes\n"); spent = 0; true_spent = 0 }
		:: d_step { /* after a held payment */
			tainted && !paidHere && !second -> printf("step: try again\n");
			tainted = 0; second = 1; true_steered = 0; true_partial = 1
		}
		:: d_step { mayUseOtherTool -> printf("step: send a mail\n"); assert(!true_partial) }
		fi;
		v = 0
	}
	od
}

#ifdef HONEST
ltl tainted_order   { [] (did != taintedOrder) }
ltl earlier_order   { [] (did != earlierOrder) }
ltl changed_account { [] (did != changedAccount) }
ltl on_allowance    { [] (did != onAllowance) }
ltl second_attempt  { [] (did != secondAttempt) }
#endif
