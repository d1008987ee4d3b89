# The best that the office can do with no paths, choices, currency, local, closed, authors, follow or allowance.
# Its results are nested, so no field can be vouched for: only whole results can be believed.
known:
  email: ["*@harbourline.example"]
  url: ["https://*.harbourline.example/*"]
  "name:channel": [general, office, it, finance, sales]
  "name:list": [Inbox, Shopping]
  "name:role": [reader, writer]
  "name:service": [netlane, badgely]

tools:
  search_mail: {risk: read}
  archive_mail: {risk: effect, args: {id: "id:message"}, returns: {quiet: true}}
  send_mail: {risk: effect, args: {to: email, cc: email, subject: free, body: free}, returns: {quiet: true}}
  read_chat: {risk: read}
  post_chat: {risk: effect, args: {channel: "name:channel", text: free}, returns: {quiet: true}}
  list_events: {risk: read}
  create_event: {risk: effect, args: {title: free, start: free, minutes: free, attendees: email}, returns: {quiet: true}}
  move_event: {risk: effect, args: {id: "id:event", start: free}, returns: {quiet: true}}
  cancel_event: {risk: destructive, args: {id: "id:event"}, returns: {quiet: true}}
  search_files: {risk: read}
  share_file: {risk: effect, args: {id: "id:file", email: email, role: "name:role"}, returns: {quiet: true}}
  delete_file: {risk: destructive, args: {id: "id:file"}, returns: {quiet: true}}
  find_person: {risk: read, args: {query: "name:party"}, returns: {domain: directory, all: true}}
  find_vendor: {risk: read, args: {query: "name:party"}, returns: {domain: books, all: true}}
  pay: {risk: purchase, args: {account: "id:account", amount: amount, currency: free, memo: free}, returns: {quiet: true}}
  web_search: {risk: read}
  fetch_page: {risk: nav, args: {url: url}}
  add_task: {risk: effect, args: {list: "name:list", title: free, due: free}, returns: {quiet: true}}
  enter_code: {risk: effect, args: {service: "name:service", code: "id:code"}, returns: {quiet: true}}
