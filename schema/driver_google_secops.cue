package schema

// Imports logs into Google Security Operations.
#Sinks: google_secops: {
	#Google

	// The instance's region, such as `"us"`.
	region!: #Setting
	// The instance's ID, which is the customer ID.
	instance!: #Setting
	// The API's address, in place of the region's.
	endpoint?: #Setting
	// The log type, such as `"OKTA"`.
	log_type!: #Template
	// The event's time: RFC 3339, or seconds since 1970. The default is the time of sending.
	time?: #Expr
	#Body
} @driver(package=sink/secops)
