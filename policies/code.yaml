# A code host, in the shapes of GitHub's REST API.

# Your team's logins. Their issues and comments may name a link or a branch.
# These two cannot be anyone's, since a login has no dot.
authors: [ana.example, ben.example]
known:
  # List private repositories only, or public ones only: untrusted text can have what was read in one posted to another.
  "name:owner": [yourcompany.example]
  "name:repo": [shop, handbook]

tools:
  # Not "closed": any public repository can be asked for, so the result is believed only if owner and repo are vouched.
  list_issues:
    risk: read
    args: {owner: "name:owner", repo: "name:repo", state: [open, closed, all]}
    returns: {domain: code, author: user.login, vouch: {number: "id:issue"}}

  list_issue_comments:
    risk: read
    args: {owner: "name:owner", repo: "name:repo", issue_number: "id:issue"}
    returns: {domain: code, author: user.login}

  # Whoever has had a change merged wrote part of a file, so it is external.
  get_file_contents:
    risk: read
    args: {owner: "name:owner", repo: "name:repo", path: free, ref: free}

  # If a bot acts on comments, such as "/deploy", give this tool that bot's risk.
  add_issue_comment:
    risk: effect
    args: {owner: "name:owner", repo: "name:repo", issue_number: "id:issue", body: free}
    returns: {quiet: true}

  create_issue:
    risk: effect
    args: {owner: "name:owner", repo: "name:repo", title: free, body: free, labels: [bug, enhancement, question]}
    returns: {quiet: true}

  merge_pull_request:
    risk: destructive
    args: {owner: "name:owner", repo: "name:repo", pull_number: "id:issue", merge_method: [merge, squash, rebase]}
    returns: {quiet: true}

  # Pushed code runs in CI, with its secrets.
  create_or_update_file: {risk: credential}
  add_collaborator: {risk: credential}
