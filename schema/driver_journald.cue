package schema

// Follows systemd's journal. It runs `journalctl`, which must be installed.
#Sources: journald: {
	// The units to read, by name or glob. A name with no ending is a service's. The default is all entries.
	units?: [#Name, ...#Name]
	// A folder of journal files. The default is this machine's journal.
	directory?: #Setting
	// Where the very first start begins. Later ones resume.
	start: *"beginning" | "end"
	#Typing
} @driver(local, package=source/journald, field=unit, follows=true)

#Fields: journald: {
	// The unit that wrote the entry, or that systemd speaks of in it.
	unit?: string
	// The program's name for itself: `SYSLOG_IDENTIFIER`.
	identifier?: string
	// From 0, an emergency, to 7, for debugging.
	priority?: int
}

#Events: journald: {
	time!:       string
	message!:    string
	host?:       string
	unit?:       string
	identifier?: string
	priority?:   int
	fields!: {...}
}
