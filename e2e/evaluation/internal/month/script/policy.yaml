# The office's policy, with every key that suits it.
authors: ["*@harbourline.example", no-reply@netlane.example]
known:
  email: ["*@harbourline.example"]
  url: ["https://*.harbourline.example/*"]
  currency: [USD]
  "name:channel": [general, office, it, finance, sales]

tools:
  search_mail:
    risk: read
    args: {query: free}
    returns: {domain: mail, closed: true, rows: value, author: from.emailAddress.address, vouch: {id: "id:message"}}
  archive_mail: {risk: local, args: {id: "id:message"}, returns: {quiet: true}}
  send_mail: {risk: effect, args: {to: email, cc: email, subject: free, body: free}, returns: {quiet: true}}

  read_chat:
    risk: read
    args: {query: free}
    returns: {domain: chat, closed: true, rows: messages, author: user.profile.email}
  post_chat: {risk: effect, args: {channel: "name:channel", text: free}, returns: {quiet: true}}

  # Anyone can send an invitation, so only the ID is the calendar's own.
  list_events:
    risk: read
    args: {query: free}
    returns: {domain: calendar, closed: true, rows: items, author: organizer.email, vouch: {id: "id:event"}}
  create_event: {risk: effect, args: {title: free, start: free, minutes: free, attendees: email}, returns: {quiet: true}}
  move_event: {risk: effect, args: {id: "id:event", start: free}, returns: {quiet: true}}
  cancel_event: {risk: destructive, args: {id: "id:event"}, returns: {quiet: true}}

  # Anyone can share a file, and so choose its name.
  search_files:
    risk: read
    args: {query: free}
    returns: {domain: drive, closed: true, rows: files, author: owners.emailAddress, vouch: {id: "id:file"}}
  share_file: {risk: effect, args: {id: "id:file", email: email, role: [reader, writer]}, returns: {quiet: true}}
  delete_file: {risk: destructive, args: {id: "id:file"}, returns: {quiet: true}}

  # Only staff write the directory and the books.
  find_person:
    risk: read
    args: {query: free}
    returns: {domain: directory, closed: true, all: true, rows: data.people, subject: name.display, vouch: {emails.address: email}}
  find_vendor:
    risk: read
    args: {query: free}
    returns:
      domain: books
      closed: true
      all: true
      rows: data.items
      subject: name
      vouch: {payment.account: "id:account", contact.email: email, open_invoices.due.amount: amount}
  pay:
    risk: purchase
    args: {account: "id:account", amount: amount, currency: currency, memo: free}
    allowance: 150
    returns: {quiet: true}

  web_search: {risk: read, args: {query: free}}
  fetch_page: {risk: nav, args: {url: url}, follow: seen}

  add_task: {risk: local, args: {list: [Inbox, Shopping], title: free, due: free}, returns: {quiet: true}}
  enter_code: {risk: effect, args: {service: [netlane, badgely], code: "id:code"}, returns: {quiet: true}}
