package schema

// A list of steps. Nested lists are flattened, so that pipelines can share steps.
#Steps: [...#Step | #Steps] @form(steps)

// A step is a struct with one operator key, and its options beside it.
#Step: or([for keys in #Operators {close(keys)}]) @form(step)

// An expression, or a struct that stands for dotted paths: `a: b: "x"` is `"a.b": "x"`. A struct with only `value` is a constant.
#Assigned: #Expr | {[#Path]: #Assigned} @form(expr)

// The kind of events that a Sigma rule is for.
#LogSource: {
	// Such as `"windows"` or `"aws"`.
	product?: #Name
	// Such as `"process_creation"`.
	category?: #Name
	// Such as `"security"` or `"cloudtrail"`.
	service?: #Name
}

#Operators: {
	from: {
		// Input: reads the source of this name.
		from!: #Name
	}
	subscribe: {
		// Input: reads a topic, or several.
		subscribe!: #Name | [#Name, ...#Name]
		// What happens when this subscriber falls behind: `block` slows the publishers, `drop` loses events and counts them, `disk` spools them.
		buffer: *"block" | "drop" | "disk"
		// The size at which a `disk` buffer blocks.
		max_disk: *1Gi | #Size
	}
	where: {
		// Keeps the events for which this is true.
		where!: #Expr
	}
	"let": {
		// Defines locals, in order. Each is read as `$name` until the end of its parser, pipeline or branch, and is never part of the event.
		"let"!: [string]: #Expr
	}
	set: {
		// Gives each path a value. Every expression sees the event before the step. New fields go last, parents are created, and null leaves the field out.
		set!: [#Path]: #Assigned
	}
	select: {
		// Keeps only these fields, and leaves out the absent ones.
		select!: [...#Path] | {[#Path]: #Assigned}
	}
	replace: {
		// Makes this record the event. Anything else, null too, is a dead letter.
		replace!: #Expr
	}
	drop: {
		// Removes these fields. `a[*].b` reaches into every element.
		drop!: [...#Path]
	}
	redact: {
		// Replaces the matches of these patterns in every string, at any depth.
		redact!: [#Regex, ...#Regex]
		// Looks only inside these fields, and also at a number that is one of them.
		fields?: [#Path, ...#Path]
		// The replacement.
		with: *"[REDACTED]" | string
	}
	rename: {
		// Moves fields, as `{new: "old"}`. It does nothing where the old one is absent.
		rename!: [#Path]: #Path
	}
	merge: {
		// Copies this record's fields into the event.
		merge!: #Expr
	}
	ocsf: {
		// Makes the event one of this [OCSF](../ocsf.md) class, such as `"authentication"`, and adds what follows from that.
		ocsf!: #Name
		// Builds the event from these attributes. What does not fit is left out, and the fields that it does not take go to `unmapped`.
		map?: [#Path]: #Assigned
		// With `map`, an event that lacks what the class requires becomes a base event, and not a dead letter.
		otherwise?: "base_event"
	}
	sigma: {
		// Gives `{rule, event}` for each [Sigma rule](../sigma.md) that the event matches. The rules are in the files that these globs name, relative to the spec.
		sigma!: [#Name, ...#Name]
		// Takes only the rules for this log source. Windows rules choose their events by `Channel` and `EventID`, unless this names their category or service.
		logsource?: #LogSource
		// Gives a field that the rules name the value of an expression.
		fields?: [string]: #Expr
		// Leaves out the rules of lower levels.
		min_level?: "informational" | "low" | "medium" | "high" | "critical"
		// Leaves out the rules with these ids.
		exclude?: [...#Name]
	}
	unroll: {
		// Makes one event for each element of this list. An event with no element there passes unchanged.
		unroll!: #Path
	}
	sample: {
		// Keeps the first of every n events.
		sample!: int & >=1
		// Keeps all the events of one key in n, and none of the others.
		by?: #Expr
	}
	deduplicate: {
		// Passes the first events for each combination of these keys, and every event with a null among them.
		deduplicate!: [#Expr, ...#Expr]
		// How long a key is remembered, from its first event. The default has no end.
		within?: #Duration
		// The time of an event, in which `within` then counts. The default is the clock.
		time?: #Expr
		// How many events pass for each key.
		limit: *1 | int & >=1
		// Past this many keys, the oldest is forgotten.
		max_keys: *1000000 | int & >=1
	}
	summarize: {
		// Folds events into one for each group, with these aggregates as its fields.
		summarize!: [#Path]: #Expr
		// The fields that make a group.
		by?: [...#Path]
		// The length of a window. It is required behind a listener, a broker or `watch`.
		every?: #Duration
		// The time of an event, which decides its window. Each summary then has `window: {start, end}`. The default is the clock.
		time?: #Expr
		// With `time`, how long a window waits for events after its end. Later ones go into a further summary, with `late: true`. The default is a minute.
		lateness?: #Duration
	}
	"if": {
		// Sends each event through one of two branches. A branch may end in an output; what leaves the others goes on.
		"if"!: #Expr
		// The steps for events where the condition is true.
		then?: #Steps
		// The steps for all other events.
		"else"?: #Steps
	}
	switch: {
		// Sends each event through the case whose key is this value's text. A case may end in an output; what leaves the others goes on.
		switch!: #Expr
		// The steps for each key.
		cases!: [string]: #Steps
		// The steps for all other events.
		"else"?: #Steps
	}
	fail: {
		// Makes the event a dead letter, with this template as the reason.
		fail!: #Name
	}
	fork: {
		// Sends a copy of each event through these steps, which end in an output.
		fork!: #Steps
	}
	parallel: {
		// Runs these steps on several workers, which may reorder events. They may end in an output. If they start with `from`, that many readers share the source.
		parallel!: #Steps
		// The number of workers. The default is one for each core.
		jobs?: int & >=1 & <=1024
		// Events with equal values of this go to the same worker.
		route_by?: #Expr
	}
	publish: {
		// Output: sends to a topic. A template such as `"suricata.{event_type}"` picks among the declared topics.
		publish!: #Template
		// The topic for events that name no declared one; `null` discards them. It is required unless one always fits.
		otherwise?: #Name | null
	}
	to: {
		// Output: sends to the sink of this name.
		to!: #Name
	}
	load_balance: {
		// Output: sends each event to one of these sinks. One that is down gets none.
		load_balance!: [#Name, ...#Name]
	}
}
