// Package ready has parsers for common logs. Each keeps the original fields, and adds those of #Common.
package ready

// The fields that every parser adds where the log has them, under OCSF's names.
#Common: {
	// When it happened, in milliseconds since 1970.
	time?: int
	// What happened, in the vendor's words.
	activity_name?: string
	src_endpoint?:  #Endpoint
	dst_endpoint?:  #Endpoint
	actor?: {user?: {name?: string, ...}, ...}
	source_type: string
	...
}

#Endpoint: {ip?: string, port?: int, hostname?: string, ...}

// A record as the vendor documents it, with what the parser must add.
#Sample: {
	message: _
	// The original fields, where the message is text.
	fields: {...}
	if (message & string) == _|_ {fields: message}
	adds: {...}
}

// A value that does not convert leaves its field out, so that the original event still arrives.
_milliseconds: {
	of:   string
	expr: "to_epoch(\(of), 'ms') ?? null"
}

// Some logs have a service's name where the address would be.
_address: {
	of:   string
	expr: "in_cidr(\(of), ['0.0.0.0/0', '::/0']) ? \(of) : null"
}
