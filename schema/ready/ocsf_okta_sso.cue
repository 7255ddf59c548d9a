package ready

// Okta's System Log: the pages of its API, single events, EventBridge's events and the calls of an event hook.
// https://developer.okta.com/docs/reference/api/system-log/
ocsf: okta_sso: {
	format: *"json" | string
	steps: [
		{if: "eventType == 'com.okta.event_hook'", then: [
			{unroll: "data.events"},
			{if: "type_of(data.events) == 'record'", then: (_ocsfUnwrap & {path: "data.events"}).steps},
		]},
		{if: "detail.eventType != null", then: (_ocsfUnwrap & {path: "detail"}).steps},
		{let: {
			class: "\(eventTypes.class) ?? (eventType startsWith 'user.authentication.auth' ? 'authentication' : null)"
			user:  "filter(target, #.type == 'User')[0] ?? null"
		}},
		{switch: "$class", cases: {
			authentication: [
				{let: {app: firstApp, by_user: "$user == null or actor.type == 'User'"}},
				{ocsf: "authentication", otherwise: "base_event", map: {event, request, signIn}},
			]
			account_change: [{ocsf: "account_change", otherwise: "base_event", map: {event, request, accountChange}}]
			group_management: [
				{let: group: "filter(target, #.type == 'UserGroup')[0] ?? null"},
				{ocsf: "group_management", otherwise: "base_event", map: {event, request, groupChange}},
			]
			user_access: [
				{let: app: firstApp},
				{ocsf: "user_access", otherwise: "base_event", map: {event, request, accessChange}},
			]
			detection_finding: [{ocsf: "detection_finding", otherwise: "base_event", map: {event, threat}}]
		}, else: [
			// The changes to policies, apps, zones, devices and the rest end in one of a few verbs.
			{let: activity: "\(verbs)[split(eventType, '.')[-1]] ?? null"},
			{if: "$activity != null", then: [
				{ocsf: "entity_management", otherwise: "base_event", map: {event, request, entityChange}},
			], else: [
				{ocsf: "base_event", map: {event, activity_id: 0}},
			]},
		]},
	]
}

// https://developer.okta.com/docs/reference/api/event-types/
let eventTypes = _ocsfKinds & {of: "eventType", classes: {
	authentication: {
		"user.session.start":                     1
		"user.session.access_admin_app":          1
		"user.authentication.sso":                1
		"user.authentication.verify":             1
		"user.session.end":                       2
		"user.authentication.slo":                2
		"app.oauth2.token.grant.access_token":    3
		"app.oauth2.as.token.grant.access_token": 3
		"app.oauth2.authorize.code":              3
		"app.oauth2.as.authorize.code":           3
		"policy.evaluate_sign_on":                6
		"system.push.send_factor_verify_push":    6
		"user.mfa.okta_verify.deny_push":         6
		"user.session.impersonation.initiate":    7
	}
	account_change: {
		"user.lifecycle.create":           1
		"user.lifecycle.activate":         2
		"user.lifecycle.reactivate":       2
		"user.lifecycle.unsuspend":        2
		"user.account.update_password":    3
		"user.account.reset_password":     4
		"user.lifecycle.deactivate":       5
		"user.lifecycle.suspend":          5
		"user.lifecycle.delete.initiated": 6
		"user.lifecycle.delete.completed": 6
		"user.account.lock":               9
		"user.account.lock.limit":         9
		"user.mfa.factor.activate":        10
		"user.mfa.factor.deactivate":      11
		"user.mfa.factor.suspend":         11
		"user.mfa.factor.reset_all":       11
		"user.account.unlock":             12
		"user.account.unlock_by_admin":    12
		"user.account.update_profile":     99
	}
	group_management: {
		"group.privilege.grant":        1
		"group.privilege.revoke":       2
		"group.user_membership.add":    3
		"group.user_membership.remove": 4
		"group.lifecycle.delete":       5
		"group.lifecycle.create":       6
	}
	user_access: {
		"user.account.privilege.grant":       1
		"application.user_membership.add":    1
		"user.account.privilege.revoke":      2
		"application.user_membership.remove": 2
	}
	detection_finding: {
		"security.threat.detected":                           1
		"security.attack.start":                              1
		"security.breached_credential.detected":              1
		"security.session.detect_client_roaming":             1
		"user.account.report_suspicious_activity_by_enduser": 1
		"app.oauth2.token.detect_reuse":                      1
		"app.oauth2.as.token.detect_reuse":                   1
		"user.risk.detect":                                   1
	}
}}

let verbs = "{create: 1, update: 3, delete: 4, revoke: 4, enable: 8, disable: 9, activate: 10, deactivate: 11, suspend: 12, unsuspend: 13}"

let firstApp = "filter(target, #.type == 'AppInstance')[0] ?? null"

let privilegeNames = "split(debugContext.debugData.privilegeGranted ?? debugContext.debugData.privilegeRevoked, ', ')"

// Okta writes "unknown" for an actor without a login.
let actorName = "(actor.alternateId == 'unknown' ? null : actor.alternateId)"

// What every event has.
let event = {
	(_ocsfTime & {own: "to_epoch(published, 'ms')"}).map
	severity_id:   "{DEBUG: 1, INFO: 1, WARN: 3, ERROR: 4}[severity] ?? 0"
	message:       "displayMessage"
	status_code:   "outcome.result"
	status_detail: "outcome.reason"
	metadata: {
		product: {name: value: "System Log", vendor_name: value: "Okta"}
		uid:             "uuid"
		correlation_uid: "transaction.id"
		event_code:      "eventType"
		log_level:       "severity"
		log_version:     "version"
		original_time:   "published"
	}
	actor: {
		user: {
			uid:          "actor.id"
			name:         actorName
			email_addr:   "actor.alternateId"
			display_name: "actor.displayName"
			type_id:      "{User: 1, SystemPrincipal: 3, PublicClientApp: 4, PublicClientAppEntity: 4}[actor.type]"
		}
		session: uid: "authenticationContext.externalSessionId"
	}
}

// Where the request came from. Okta spells out countries and states, which OCSF takes only as codes.
let origin = {
	src_endpoint: {
		ip:      "client.ipAddress"
		uid:     "device.id"
		name:    "device.name"
		type_id: "{Computer: 2, Tablet: 4, Mobile: 5}[client.device]"
		zone:    "client.zone == 'null' ? null : client.zone"
		isp:     "securityContext.isp"
		autonomous_system: {number: "securityContext.asNumber", name: "securityContext.asOrg"}
		location: {
			city:        "client.geographicalContext.city"
			postal_code: "client.geographicalContext.postalCode"
			desc:        "client.geographicalContext.country"
			lat:         "client.geographicalContext.geolocation.lat"
			long:        "client.geographicalContext.geolocation.lon"
		}
	}
	http_request: {
		uid:        "debugContext.debugData.requestId"
		user_agent: "client.userAgent.rawUserAgent"
		url: path: "debugContext.debugData.requestUri"
	}
}

let request = {
	origin
	status_id: "{SUCCESS: 1, ALLOW: 1, FAILURE: 2, DENY: 2}[outcome.result] ?? 0"
}

let targetUser = {uid: "$user.id", name: "$user.alternateId", display_name: "$user.displayName"}

// Who signs in is the actor, unless an app or Okta itself acts for a user.
let signIn = {
	activity_id: "\(eventTypes.activity.authentication) ?? 1"
	user: {
		uid:          "$by_user ? actor.id : $user.id"
		name:         "$by_user ? \(actorName) : $user.alternateId"
		display_name: "$by_user ? actor.displayName : $user.displayName"
	}
	service: {name: "$app.displayName ?? 'Okta'", uid: "$app.id"}
	session: uid: "authenticationContext.externalSessionId"
	is_mfa:           "eventType == 'user.authentication.auth_via_mfa' ? true : null"
	auth_protocol_id: "{'OpenID Connect': 4, 'SAML 2.0': 5, 'SAML 1.1': 5}[debugContext.debugData.signOnMode]"
}

// An event that names no user, such as a lockout, is about its actor.
let accountChange = {
	activity_id:   eventTypes.activity.account_change
	activity_name: "eventType"
	user: {
		uid:          "$user == null ? actor.id : $user.id"
		name:         "$user == null ? \(actorName) : $user.alternateId"
		display_name: "$user == null ? actor.displayName : $user.displayName"
	}
}

let groupChange = {
	activity_id: eventTypes.activity.group_management
	group: {uid: "$group.id", name: "$group.displayName"}
	user:       targetUser
	privileges: privilegeNames
}

// The privilege is an administrator's role, or the use of an app.
let accessChange = {
	activity_id: eventTypes.activity.user_access
	user:        targetUser
	privileges:  "\(privilegeNames) ?? [$app.displayName ?? eventType]"
	resources: {uid: "$app.id", name: "$app.displayName", type: "$app.type"}
}

let entityChange = {
	activity_id: "$activity"
	entity: {uid: "target[0].id", name: "target[0].displayName", type_id: 99, type: "target[0].type"}
}

let threat = {
	activity_id:    1
	status_id:      1
	is_alert:       true
	disposition_id: "{ALLOW: 1, DENY: 2}[outcome.result]"
	finding_info: {uid: "uuid", title: "displayMessage", desc: "outcome.reason", types: "eventType"}
	evidences: {origin, user: targetUser}
}
