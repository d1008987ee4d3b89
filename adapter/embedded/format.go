package embedded

// Format is the version of the content file that this package writes.
const Format = formatVersion
