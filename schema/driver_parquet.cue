package schema

// Writes Parquet files, with a column for each field of the events' type. It stages the events in the state folder.
#Sinks: parquet: {
	// The folder of the files. It is created.
	path!: #Template
	// Writes a file once its events are this large, as JSON.
	max_size: *64Mi | #Size & <=4Gi
	// Writes a file once its first event has waited this long.
	max_wait: *"5m" | #Duration
} @driver(package=sink/parquet, typed)
