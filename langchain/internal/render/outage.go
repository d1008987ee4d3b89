package render

// RecallOff follows the memories when the embedder is down, so that the model does not take a gap for "never said".
const RecallOff = "Long-term recall is off for now, so older memories may be missing. If the answer depends on one, say so.\n"
