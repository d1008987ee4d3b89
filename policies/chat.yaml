# Chat, in the shapes of Slack's Web API.

# Your people's member IDs: no guests, no bots, and nobody from a shared channel's other side.
authors: [U0EXAMPLE01, U0EXAMPLE02]

tools:
  # conversations.list. Members write the names and topics, so only the IDs are believed.
  # Untrusted text can then pick any listed channel: have the tool drop those with is_ext_shared.
  list_channels:
    risk: read
    args: {types: free, limit: free, cursor: free}
    returns: {domain: chat, closed: true, rows: channels, vouch: {id: "id:channel"}}

  # conversations.history. All of a listed author's row counts as theirs, so have the tool drop
  # "attachments" and "files": a link's preview is written by the page that it points to.
  read_channel:
    risk: read
    args: {channel: "id:channel", oldest: free, latest: free, limit: free, cursor: free}
    returns: {domain: chat, closed: true, rows: messages, author: user, vouch: {ts: "id:thread"}}

  # chat.postMessage. Slack fetches the links in a message, and each must be vouched.
  post_message:
    risk: effect
    args: {channel: "id:channel", thread_ts: "id:thread", text: free, unfurl_links: [true, false]}
    returns: {quiet: true}

  delete_message:
    risk: destructive
    args: {channel: "id:channel", ts: "id:thread"}
    returns: {quiet: true}

  # conversations.invite opens a channel's history to someone.
  invite_to_channel: {risk: credential}
