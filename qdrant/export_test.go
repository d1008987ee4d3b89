package qdrant

// SearchesUnfiltered reports whether some searches leave out the filter on the hints.
func (b *Backend) SearchesUnfiltered() bool { return b.soleReadership.Load() != nil }
