package ready

// AWS CloudTrail: the files that it writes to S3, single records, and EventBridge's events.
// With `format: "cloudwatch"` it takes them from a subscription to CloudWatch Logs.
// https://docs.aws.amazon.com/awscloudtrail/latest/userguide/cloudtrail-event-reference-record-contents.html
ocsf: aws_cloudtrail: {
	format: *"cloudtrail" | string
	steps: [
		_ocsfUnwrapMessage,
		{if: "detail.eventVersion != null", then: (_ocsfUnwrap & {path: "detail"}).steps},
		{let: {
			// Other services also have a CreateUser or a CreateGroup.
			identity_call: "eventSource in ['iam.amazonaws.com', 'sts.amazonaws.com', 'signin.amazonaws.com'] ? eventName : null"
			class:         identityCalls.class
		}},

		// A call that was denied has no parameters, so it cannot say whom it would have changed.
		{switch: "requestParameters == null and errorCode != null and $class != 'authentication' ? null : $class", cases: {
			authentication: [
				{let: role: "requestParameters.roleArn ?? additionalEventData.SwitchTo ?? \(deniedRole) ?? null"},
				{ocsf: "authentication", otherwise: "base_event", map: {call, signIn}},
			]
			account_change: [{ocsf: "account_change", otherwise: "base_event", map: {call, accountChange}}]
			group_management: [{ocsf: "group_management", otherwise: "base_event", map: {call, groupChange}}]
		}, else: [{ocsf: "api_activity", otherwise: "base_event", map: {call, apiCall}}]},
	]
}

let identityCalls = _ocsfKinds & {of: "$identity_call", classes: {
	authentication: {
		ConsoleLogin:        1, UserAuthentication:     1, AssumeRoleWithSAML: 1, AssumeRoleWithWebIdentity: 1, AssumeRole: 1
		CredentialChallenge: 6, CredentialVerification: 6, CheckMfa:           6
		SwitchRole:          7
	}
	account_change: {
		CreateUser:          1, CreateRole:      1
		ChangePassword:      3, PasswordUpdated: 3
		UpdateLoginProfile:  4
		DeleteUser:          6, DeleteRole:       6
		AttachUserPolicy:    7, AttachRolePolicy: 7, PutUserPolicy:    7, PutRolePolicy:    7
		DetachUserPolicy:    8, DetachRolePolicy: 8, DeleteUserPolicy: 8, DeleteRolePolicy: 8
		EnableMFADevice:     10
		DeactivateMFADevice: 11
		CreateLoginProfile:  99, DeleteLoginProfile: 99, CreateAccessKey: 99, UpdateAccessKey: 99, DeleteAccessKey: 99
	}
	group_management: {
		AttachGroupPolicy: 1, PutGroupPolicy:      1
		DetachGroupPolicy: 2, DeleteGroupPolicy:   2
		AddUserToGroup:    3, RemoveUserFromGroup: 4, DeleteGroup: 5, CreateGroup: 6
	}
}}

// What every record has.
let call = {
	(_ocsfTime & {own: "to_epoch(eventTime, 'ms')"}).map
	severity_id:   1
	status_id:     "eventName == null ? null : errorCode != null or errorMessage != null or \(signInFailed) ? 2 : eventName == 'ConsoleLogin' and responseElements.ConsoleLogin != 'Success' ? 0 : 1"
	status_code:   "errorCode"
	status_detail: "errorMessage"
	metadata: {
		product: {name: value: "CloudTrail", vendor_name: value: "AWS", feature: name: "eventCategory"}
		uid:             "eventID"
		correlation_uid: "sharedEventID"
		event_code:      "eventType"
		log_version:     "eventVersion"
		original_time:   "eventTime"
	}
	cloud: {provider: value: "AWS", region: "awsRegion", account: uid: "recipientAccountId"}
	api: {
		operation: "eventName"
		version:   "apiVersion"
		service: name: "eventSource"
		request: {uid: "requestID", data: "requestParameters"}
		response: {error: "errorCode", data: "responseElements"}
	}
	// https://docs.aws.amazon.com/awscloudtrail/latest/userguide/cloudtrail-event-reference-user-identity.html
	actor: {
		app_name: "userIdentity.invokedBy"
		idp: name: "userIdentity.identityProvider"
		user: {
			name:    callerName
			uid:     "userIdentity.arn ?? userIdentity.onBehalfOf.userId ?? userIdentity.principalId"
			uid_alt: "userIdentity.principalId"
			type_id: "userIdentity.type != null ? 99 : null"
			type:    "userIdentity.type"
			account: uid:                  "userIdentity.accountId"
			programmatic_credentials: uid: "userIdentity.accessKeyId"
		}
		session: {
			issuer:       "userIdentity.sessionContext.sessionIssuer.arn"
			created_time: "userIdentity.sessionContext.attributes.creationDate"
			is_mfa:       "userIdentity.sessionContext.attributes.mfaAuthenticated"
		}
	}
	// Where a service makes the call, its name stands for the address.
	src_endpoint: {
		ip:       "sourceIPAddress"
		svc_name: "in_cidr(sourceIPAddress, ['0.0.0.0/0', '::/0']) ? null : sourceIPAddress"
		uid:      "vpcEndpointId"
	}
	http_request: user_agent: "userAgent"
}

let callerName = "(userIdentity.userName == 'HIDDEN_DUE_TO_SECURITY_REASONS' ? null : userIdentity.userName ?? userIdentity.sessionContext.sessionIssuer.userName)"

let signInFailed = "(eventSource == 'signin.amazonaws.com' and (responseElements[eventName] ?? serviceEventDetails[eventName]) == 'Failure')"

// A call that was denied names its role only in the message, if at all.
let deniedRole = #"parse_regex(errorMessage, `on resource: (?P<arn>arn:[\w-]+:iam::\d+:role/\S*[^\s.])`).arn"#
let isForRole = "($role != null or eventName startsWith 'AssumeRole' or eventName == 'SwitchRole')"

// The user is the role that is asked for, and in other sign-ins the caller.
let signIn = {
	activity_id: identityCalls.activity.authentication
	user: {
		uid:  "\(isForRole) ? $role ?? 'unknown' : userIdentity.arn ?? userIdentity.onBehalfOf.userId"
		name: "\(isForRole) ? split($role, '/')[-1] : (\(callerName) ?? additionalEventData.UserName)"
		account: uid: "\(isForRole) ? split($role, ':')[4] : (userIdentity.accountId ?? recipientAccountId)"
	}
	is_mfa:           "{Yes: true, No: false}[additionalEventData.MFAUsed]"
	auth_protocol_id: "{AssumeRoleWithWebIdentity: 4, AssumeRoleWithSAML: 5}[eventName]"
	service: name: "eventSource"
	session: {uid: "responseElements.assumedRoleUser.arn", credential_uid: "responseElements.credentials.accessKeyId"}
}

// A call that names no user or role is about the caller.
let accountChange = {
	activity_id:   identityCalls.activity.account_change
	activity_name: "eventName"
	user: {
		name: "requestParameters.userName ?? requestParameters.roleName ?? \(callerName)"
		uid:  "responseElements.user.arn ?? responseElements.role.arn ?? ((requestParameters.userName ?? requestParameters.roleName) == null ? userIdentity.arn : null)"
	}
	policies: {uid: "requestParameters.policyArn", name: "requestParameters.policyName"}
}

let groupChange = {
	activity_id: identityCalls.activity.group_management
	group: {name: "requestParameters.groupName", uid: "responseElements.group.arn"}
	user: name: "requestParameters.userName"
	privileges: "requestParameters.policyArn ?? requestParameters.policyName"
}

// The verb that starts a call's name says what it does.
let apiCall = {
	activity_id: """
		readOnly == true or eventName matches '^(Get|List|Describe|Head|Lookup|Search|BatchGet)' ? 2 :
		eventName matches '^(Create|Run|Allocate|Register|Import|Copy|PutObject$)' ? 1 :
		eventName matches '^(Update|Modify|Put|Set|Change|Add|Remove|Attach|Detach|Associate|Disassociate|Authorize|Revoke|Enable|Disable|Start|Stop|Tag|Untag)' ? 3 :
		eventName matches '^(Delete|BatchDelete|Terminate|Release|Deregister)' ? 4 : 99
		"""
	activity_name: "eventName"
	dst_endpoint: hostname: "tlsDetails.clientProvidedHostHeader"
	resources: "map(resources, ({uid: #.ARN ?? #.ARNPrefix, type: #.type}))"
}
