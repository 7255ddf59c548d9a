package schema

// A spec describes one program.
#Spec: {
	// The program's name. The default is the name of the spec's folder or file.
	name?: #Name
	// Where events come from. Exactly one pipeline reads each source.
	sources?: [string]: #Source
	// How each source type becomes events.
	parsers?: [string]: #Parser
	// Where pipelines meet. Every subscriber gets every event.
	topics?: [string]: #Topic
	// Lists of steps: one input, any transformations, one output.
	pipelines?: [string]: #Steps
	// Where events go. Several pipelines may share a sink.
	sinks?: [string]: #Sink
	// Files that `lookup` reads.
	tables?: [string]: #Table
	// Expressions with names and parameters, which any other expression can call.
	functions?: [string]: #Function
	// Named patterns for `parse_grok`, beside the standard ones.
	patterns?: [string]: string
	// Where dead letters go, in place of `dead-letters.ndjson` in the state folder.
	dead_letters?: #DeadLetters
	// Bounds on sizes and memory.
	limits?: #Limits
	// Old names of sources, pipelines and sinks, each with its new one, which takes over its state: `"pipelines.siem": "pipelines.splunk"`.
	renamed?: [string]: string
	// Cases that `pipec test` runs.
	tests?: [string]: #Test
	// Sets of pipelines that each run as a process.
	deployments?: [string]: #Deployment
}

// A source: `driver` and that driver's keys.
#Source: or([for name, keys in #Sources {{driver!: name, keys}}]) @form(source)

// A sink: `driver` and that driver's keys.
#Sink: or([for name, keys in #Sinks {{driver!: name, keys}}]) @form(sink)

// How one source type becomes events.
#Parser: {
	// The format of its payload. The default is the source's.
	format?: #Format
	// The encoding of its payload, where the type is known before the payload is read. The default is the source's.
	encoding?: #Name
	// The zone of its times that state no offset. The default is the source's.
	timezone?: #Name
	// Joins the lines of one record, where the type is known before the payload is read. The default is the source's.
	multiline?: #Joining
	// What is then done to each event. The steps can have no state, input or output.
	steps?: #Steps
}

// A function of the spec. It is inlined, and typed at each call.
#Function: {
	// The names of its parameters.
	params?: [...#Name]
	// The expression that it stands for.
	body!: #Expr
}

// A topic. Declare its type with `#event: {…}` beside these keys.
#Topic: {
	// Whether it may have no subscriber.
	discard: *false | bool
	// Carries the topic through Kafka, so that it can join deployments.
	kafka?: #KafkaTopic
}

// The Kafka topic behind a topic.
#KafkaTopic: {
	#KafkaClient

	// The Kafka topic's name.
	topic!: #Setting
	// Events with equal keys go to the same partition.
	key?: #Expr
}

// The destination of dead letters.
#DeadLetters: {
	// A sink that serves nothing else.
	to!: #Name
	// Send every record, even one that shows what the steps hide. Otherwise that stays in the state folder.
	raw: *false | bool
}

// Past a limit, the answer is back pressure, a dead letter or a refusal that names it.
#Limits: {
	// The largest event.
	event_size: *16Mi | #Size & <=1Gi
	// The deepest nesting of lists and records.
	depth: *256 | int & >=1 & <=10000
	// The largest request, after decompression.
	request_size: *128Mi | #Size
	// The most memory for events in flight and on their way in, and as much again for each `summarize`.
	memory: *256Mi | #Size
	// The most files or S3 prefixes that one sink's template may name in an hour.
	paths: *100_000 | int & >=1
}

// Any JSON value.
#Value: _ @form(value)

// Pipelines that run in one process.
#Deployment: {
	// Their names.
	pipelines!: [#Name, ...#Name]
	// How many copies of the process run.
	replicas: *1 | int & >=1
}
