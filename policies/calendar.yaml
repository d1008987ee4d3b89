# A calendar, in the shapes of the Google Calendar API's events resource.

known:
  email: ["*@yourcompany.example"]

tools:
  # events.list. Anyone can send an invitation, so titles, places and guests stay untrusted.
  # No author is named: even in a colleague's event, each guest writes their own attendees.comment.
  list_events:
    risk: read
    args: {calendarId: [primary], q: free, timeMin: free, timeMax: free, maxResults: free}
    returns: {domain: calendar, closed: true, rows: items, vouch: {id: "id:event"}}

  # events.insert with no guests. It reaches nobody, unless you share this calendar.
  block_time:
    risk: local
    args: {summary: free, description: free, start: free, end: free}
    returns: {quiet: true}

  # events.insert with guests, who are sent its text.
  create_event:
    risk: effect
    args:
      calendarId: [primary]
      attendees.email: email
      summary: free
      description: free
      location: free
      start: free
      end: free
      sendUpdates: [all, externalOnly, none]
    returns: {quiet: true}

  # events.patch of the times alone. The event's guests may be strangers, so no text is listed.
  move_event:
    risk: effect
    args: {calendarId: [primary], eventId: "id:event", start: free, end: free, sendUpdates: [all, externalOnly, none]}
    returns: {quiet: true}

  delete_event:
    risk: destructive
    args: {calendarId: [primary], eventId: "id:event"}
    returns: {quiet: true}

  # acl.insert
  share_calendar: {risk: credential}
