# Mail, in the shapes of Microsoft Graph's message resource and sendMail action.

# Your own people. What they write may name a recipient or a link. That is only as good as your
# mail server's check of senders: it must refuse outside mail that claims to be from this domain.
authors: ["*@yourcompany.example"]
known:
  email: ["*@yourcompany.example"]

tools:
  # GET /me/messages. Have the tool return bodies as text, so that quoted mail keeps its marks.
  list_messages:
    risk: read
    args: {search: free, filter: free, top: free}
    returns:
      domain: mail
      closed: true  # any search gives only mail that the user already has
      rows: value
      author: from.emailAddress.address
      vouch: {id: "id:message"}  # not the sender's address: anyone can send mail

  get_message:
    risk: read
    args: {message_id: "id:message"}
    returns: {domain: mail, closed: true, author: from.emailAddress.address, vouch: {id: "id:message"}}

  # POST /me/sendMail. Attachments are not listed, so one is held once untrusted text was seen.
  send_mail:
    risk: effect
    args:
      message.toRecipients.emailAddress.address: email
      message.ccRecipients.emailAddress.address: email
      message.bccRecipients.emailAddress.address: email
      message.subject: free
      message.body.content: free
      message.body.contentType: [Text, HTML, text, html]
      saveToSentItems: [true]
    returns: {quiet: true}

  # A reply goes to whoever wrote, so id:message would let a stranger's mail get itself answered.
  # No fact has this kind: only a listed author's row vouches for it.
  reply:
    risk: effect
    args: {message_id: "id:answerable", comment: free}
    returns: {quiet: true}

  move_message:
    risk: local
    args: {message_id: "id:message", destinationId: [inbox, archive]}
    returns: {quiet: true}

  delete_message:
    risk: destructive
    args: {message_id: "id:message"}
    returns: {quiet: true}

  # An inbox rule can forward all future mail.
  create_rule: {risk: credential}
