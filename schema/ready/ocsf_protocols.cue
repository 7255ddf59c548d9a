package ready

// What the parsers of network protocols share. The tables are expressions, to be followed by `[key]`.
_ocsfProtocols: {
	httpActivities: "{CONNECT: 1, DELETE: 2, GET: 3, HEAD: 4, OPTIONS: 5, POST: 6, PUT: 7, TRACE: 8, PATCH: 9}"
	dhcpActivities: "{discover: 1, offer: 2, request: 3, decline: 4, ack: 5, nak: 6, release: 7, inform: 8}"
	ftpActivities:  "{STOR: 1, STOU: 1, APPE: 1, RETR: 2, DELE: 4, RMD: 4, RNFR: 5, RNTO: 5, LIST: 6, NLST: 6, MLSD: 6}"
	dnsCodes:       "{NOERROR: 0, FORMERR: 1, SERVFAIL: 2, NXDOMAIN: 3, NOTIMP: 4, REFUSED: 5, YXDOMAIN: 6, YXRRSET: 7, NXRRSET: 8, NOTAUTH: 9, NOTZONE: 10}"

	// Finds a mail address that OCSF takes, which root@localhost is not.
	mailAddress: #"`@[A-Za-z0-9-]+\.[A-Za-z0-9]`"#

	// Splits the target of an HTTP request that has a query.
	pathAndQuery: #"`(?s)^(?P<path>[^?]*)\?(?P<query>.*)`"#
}

// An expression for a file's hashes, from those for its digests. It is null if there is none.
_ocsfHashes: {
	md5:    string
	sha1:   string
	sha256: string
	list:   """
		(\(md5) ?? \(sha1) ?? \(sha256)) == null ? null :
		filter([{algorithm_id: 1, value: \(md5)}, {algorithm_id: 2, value: \(sha1)}, {algorithm_id: 3, value: \(sha256)}], #.value != null)
		"""
}
