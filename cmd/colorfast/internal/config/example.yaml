data: ./data                   # the embedded store's folder, and the default ledger's
policy: policy.yaml            # for the plugin, and the default for replay and policy check
ledger:
  url: postgres://colorfast@db.example.com/colorfast   # or a file; default DATA/ledger.db
  key_file: ledger.key         # default the ledger's file + ".key"; $COLORFAST_KEY wins
qdrant:                        # left out, the memories are in DATA/content.db
  addr: qdrant.example.com:6334   # for a cluster, each node's, with commas between
  collection: colorfast
  api_key_file: qdrant.key     # or api_key_env: NAME
  tls: true                    # as do https:// in addr, ca_file, and cert_file with cert_key_file
  timeout: 30s
  retries: 4
  content_key: content         # and vector: NAME, for a collection that another program made
  distance: cosine
  shards: 2                    # these three shape a new collection
  replicas: 3
  write_consistency: 2
  ordering: medium             # weak, medium or strong
  read_consistency: one        # one, quorum, majority or all
embedder:                      # the agents' own; only remember of a text needs it
  kind: openai                 # lexical, openai (or a compatible server) or ollama
  model: text-embedding-3-small
  url: https://api.openai.com/v1
  api_key_env: OPENAI_API_KEY  # or api_key_file; the default only when url is left out
  dimensions: 1536
lifetimes:                     # for the plugin
  fact: 30d                    # a tool's facts
  approval: 7d                 # a held call
  run: 1h                      # an idle run
  retention: 730d              # text, arguments and value digests; left out, for ever
log: warn                      # debug, info, warn, error or off
