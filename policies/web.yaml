# Web search, in the shapes of the Brave Search API, and a tool that fetches a page.

known:
  # Sites that may always be fetched. List none on which an outsider can read the requests, or set up a redirect.
  url: ["https://docs.yourcompany.example/*"]

tools:
  # The query reaches only the search service. Anyone can get a page ranked, so nothing is believed.
  web_search:
    risk: read
    args: {q: free, count: free, offset: free, freshness: free}

  # Never "read": an address can carry data out. Keep the tool itself away from your private network.
  fetch:
    risk: nav
    args: {url: url, max_length: free, start_index: free}
    # After a page that needed no approval, that host's own links may be followed. A search's hits still ask.
    # With "seen" they do not, and an outsider can then choose which page is opened, but add nothing to its link.
    follow: site
