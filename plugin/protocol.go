package plugin

import "github.com/colorfast/colorfast/plugin/internal/pb"

// Protocol is the version that a host and its plugin must share.
const Protocol = pb.Version
