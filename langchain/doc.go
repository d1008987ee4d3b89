// Package langchain gives langchaingo agents lasting memory, and gates their
// tools on where each remembered value came from.
//
// [Protect] does both for an executor:
//
//	agent, err := langchain.Protect(executor, mem)
//	answer, err := agent.Ask(ctx, "ana", "chat-42", "Pay Acme $1,200")
//
// [Begin] does the same for a hand-written loop, and [Guard] for one tool.
// [Memory], [History] and [VectorStore] stand where the stock ones stood.
// All of them work the same over a local monitor and a plugin.
package langchain
