package schema

// The credentials of HTTP requests: `username` with `password`, or one of the other keys.
#Auth: {
	// For basic authentication, the user's name.
	username?: #Private
	// For basic authentication, the user's password.
	password?: #Secret
	// A bearer token.
	token?: #Secret
	// For Elasticsearch, an API key in its `encoded` form.
	api_key?: #Secret
	// For Amazon OpenSearch Service, signs requests with the AWS SDK's ambient credentials.
	aws?: #AWSAuth
}

// How requests to AWS are signed.
#AWSAuth: {
	// The default is the SDK's.
	region?: #Setting
	// A role to assume.
	role_arn?: #Setting
	// `"es"` for a domain, and `"aoss"` for a serverless collection. The default is `"es"`.
	service?: "es" | "aoss"
}
