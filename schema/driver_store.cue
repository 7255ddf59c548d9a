package schema

// Replays what a `store` sink has archived.
#Sources: store: {
	// The store's folder.
	path!: #Setting
	// Reads what was archived from this time on: RFC 3339, a date, or a duration before now.
	since?: #Setting
	// Reads what was archived before this time, written like `since`.
	until?: #Setting
	#Typing
} @driver(local, package=source/store)

#Fields: store: {}

// The embedded archive: zstd NDJSON in `date=…/hour=…` folders.
#Sinks: store: {
	// The store's folder.
	path!: #Setting
	// Deletes each hour's folder once it is this old. The default keeps everything.
	retention?: #Duration
} @driver(package=sink/store)
