# Files, in the shapes of the Google Drive API's files and permissions resources.

tools:
  # files.list. Anyone can share a file with the user, so names stay untrusted.
  # No author is named: a file's owner or last editor need not have written all of it.
  search_files:
    risk: read
    args: {q: free, pageSize: free, pageToken: free}
    returns: {domain: drive, closed: true, rows: files, vouch: {id: "id:file"}}

  # files.export. With no "returns", the text is external.
  read_file:
    risk: read
    args: {fileId: "id:file", mimeType: free}

  # files.create, in the user's own top folder. "parents" is not listed, since a folder may be a stranger's.
  create_file:
    risk: local
    args: {name: free, content: free, mimeType: [text/plain, text/markdown, text/csv]}
    returns: {quiet: true}

  star_file:
    risk: local
    args: {fileId: "id:file", starred: [true, false]}
    returns: {quiet: true}

  # files.update replaces the content, and the file may be one that a stranger shared in order to read it.
  update_file:
    risk: destructive
    args: {fileId: "id:file", content: free}
    returns: {quiet: true}

  delete_file:
    risk: destructive
    args: {fileId: "id:file"}
    returns: {quiet: true}

  # permissions.create. It always asks, and the kinds let the prompt show where each value came from.
  share_file:
    risk: credential
    args: {fileId: "id:file", emailAddress: email, role: [reader, commenter], type: [user]}
