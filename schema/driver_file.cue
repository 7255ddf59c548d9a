package schema

// Reads files, plain or packed with gzip or zstd.
#Sources: file: {
	// A path or a glob, or a list of them. `**` matches any depth of folders.
	path!: #Setting | [#Setting, ...#Setting]
	// Globs of files to pass over. One without a `/` is for a file's name, in any folder.
	exclude?: #Setting | [#Setting, ...#Setting]
	// With `watch`, `"end"` sends nothing that the files hold at the very first start. The default is `"beginning"`.
	start?: "beginning" | "end"
	// Looks for new files this often, follows growing ones, and resumes after a restart. Without it, the source reads what matches and finishes.
	watch?: #Duration
	#Typing
	#Encoded
} @driver(local, package=source/file, field=path)

#Fields: file: {
	// The path, as the glob matched it.
	path!: string
	// The last segment of the path.
	name!: string
}

// Appends one line for each event to a file.
#Sinks: file: {
	// The file. Folders are created.
	path!: #Template
	// The default follows the path's ending: `.gz`, `.zst`, or none.
	compression?: "none" | "gzip" | "zstd"
	#Body
} @driver(package=sink/file)
