package schema

// Creates documents in Elasticsearch or OpenSearch, through the bulk API.
#Sinks: elasticsearch: {
	// The cluster, such as `"https://elastic:9200"`.
	url!: #Setting
	// An index, an alias or a data stream. Events for a data stream need the field `@timestamp`.
	index!: #Template
	// The document's ID, which keeps a retry from storing an event twice. If it is null, the cluster chooses one.
	id?: #Expr
	// The ingest pipeline that documents go through.
	pipeline?: #Setting
	// The credentials.
	auth?: #Auth
	// Authorities and a client certificate for `https`.
	tls?: #TLS
} @driver(package=sink/elasticsearch)
