package schema

// Inserts events into a ClickHouse table, over HTTP. `pipec explain SPEC NAME --ddl` prints a table that fits them.
#Sinks: clickhouse: {
	// The HTTP interface, such as `"https://clickhouse:8443"`.
	url!: #Setting
	// The default is the user's own.
	database?: #Setting
	// The table's name, without its database.
	table!: #Setting
	// The default is ClickHouse's user `default`.
	username?: #Private
	// The user's password.
	password?: #Secret
	// Authorities and a client certificate for `https`.
	tls?: #TLS
} @driver(package=sink/clickhouse, zoned)
