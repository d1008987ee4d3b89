package pb

import "google.golang.org/grpc"

// A MonitorClient calls all of the plugin's services.
type MonitorClient interface {
	ProcessClient
	RunsClient
	StoreClient
	ApprovalsClient
	AuditClient
	QueriesClient
	UpkeepClient
	NotesClient
}

// A MonitorServer answers all of them.
type MonitorServer interface {
	ProcessServer
	RunsServer
	StoreServer
	ApprovalsServer
	AuditServer
	QueriesServer
	UpkeepServer
	NotesServer
}

// NewMonitorClient returns the clients of all services, on one connection.
func NewMonitorClient(conn grpc.ClientConnInterface) MonitorClient {
	return struct {
		ProcessClient
		RunsClient
		StoreClient
		ApprovalsClient
		AuditClient
		QueriesClient
		UpkeepClient
		NotesClient
	}{NewProcessClient(conn), NewRunsClient(conn), NewStoreClient(conn), NewApprovalsClient(conn), NewAuditClient(conn), NewQueriesClient(conn), NewUpkeepClient(conn), NewNotesClient(conn)}
}

// RegisterMonitorServer registers all services.
func RegisterMonitorServer(r grpc.ServiceRegistrar, s MonitorServer) {
	RegisterProcessServer(r, s)
	RegisterRunsServer(r, s)
	RegisterStoreServer(r, s)
	RegisterApprovalsServer(r, s)
	RegisterAuditServer(r, s)
	RegisterQueriesServer(r, s)
	RegisterUpkeepServer(r, s)
	RegisterNotesServer(r, s)
}
