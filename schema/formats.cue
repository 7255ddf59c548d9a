package schema

// The name of a format.
#Format: or([for name, _ in #Formats {name}]) @form(format)

// What each format's events look like.
#Formats: {
	// Objects one per line, back to back, pretty-printed, or in a top-level array.
	json: {...}

	// `{"message": line}` for each line that is not blank.
	lines: message!: string

	// A container runtime's log, of CRI or Docker's json-file. The pieces of a long line are joined.
	container: {
		time!:    string
		stream!:  "stdout" | "stderr"
		message!: string
		// What Docker's `labels`, `env` and `tag` options add.
		attrs?: {...}
	}

	// Suricata's EVE JSON, with its common fields typed.
	suricata: {
		timestamp?:    string
		event_type?:   string
		flow_id?:      int
		pcap_cnt?:     int
		tx_id?:        int
		in_iface?:     string
		src_ip?:       string
		src_port?:     int
		dest_ip?:      string
		dest_port?:    int
		proto?:        string
		app_proto?:    string
		community_id?: string
		alert?: {
			action?:       string
			gid?:          int
			signature_id?: int
			rev?:          int
			signature?:    string
			category?:     string
			severity?:     int
			...
		}
		flow?: {
			pkts_toserver?:  int
			pkts_toclient?:  int
			bytes_toserver?: int
			bytes_toclient?: int
			start?:          string
			...
		}
		dns?: {rrname?: string, rrtype?: string, rcode?: string, ...}
		http?: {hostname?: string, url?: string, http_method?: string, http_user_agent?: string, ...}
		tls?: {sni?: string, subject?: string, version?: string, ...}
		...
	}

	// Zeek's tab-separated logs, typed by `#types`.
	zeek_tsv: {"_path"?: string, ...}

	// As `zeek_tsv`, but a cell that does not fit its type stays text, and a row that does not fit the header is `unparsed`.
	zeek_tsv_lenient: {"_path"?: string, unparsed?: string, ...}

	// One event for each element of a CloudTrail file's `Records`.
	cloudtrail: {
		eventTime?:       string
		eventSource?:     string
		eventName?:       string
		awsRegion?:       string
		sourceIPAddress?: string
		errorCode?:       string
		userIdentity?: {type?: string, arn?: string, accountId?: string, ...}
		...
	}

	// AWS VPC flow logs, with the columns that the header line names.
	vpc_flow: {
		version?:      int
		account_id?:   string
		interface_id?: string
		srcaddr?:      string
		dstaddr?:      string
		srcport?:      int
		dstport?:      int
		protocol?:     int
		packets?:      int
		bytes?:        int
		start?:        int
		end?:          int
		action?:       string
		log_status?:   string
		...
	}

	// As `vpc_flow`, but a cell that is no number stays text, and a row that does not fit the header is `unparsed`.
	vpc_flow_lenient: {unparsed?: string, ...}

	// RFC 5424 and RFC 3164 messages.
	syslog: {
		timestamp?: string
		// The time as it was written, where its instant is not certain.
		timestamp_text?: string
		facility?:  string
		severity?:  "debug" | "info" | "notice" | "warning" | "err" | "crit" | "alert" | "emerg"
		host?:      string
		app?:       string
		procid?:    string
		msgid?:     string
		// A repeated id or parameter gives a list.
		structured_data?: {...}
		message!: string
	}

	// Rows under a header line, separated by commas, semicolons or tabs. Values stay strings.
	csv: [string]: string

	// W3C extended logs, as from IIS and CloudFront, with the columns that `#Fields:` names. Values stay strings.
	w3c: [string]: string

	// One event for each log event of a CloudWatch Logs subscription record.
	cloudwatch: {
		id?: string
		// Milliseconds since 1970.
		timestamp?: int
		message!:   string
		// What the subscription's filter pattern has named.
		extractedFields?: {...}
		owner?:     string
		logGroup?:  string
		logStream?: string
		...
	}

	// Windows events in XML, as `parse_winlog` gives them.
	winlog: {
		System!: {
			Provider?: {Name?: string, Guid?: string, EventSourceName?: string}
			EventID?:    string
			Qualifiers?: string
			Version?:    string
			Level?:      string
			Task?:       string
			Opcode?:     string
			Keywords?:   string
			TimeCreated?: {SystemTime?: string, RawTime?: string}
			EventRecordID?: string
			Correlation?: {ActivityID?: string, RelatedActivityID?: string}
			Execution?: {ProcessID?: string, ThreadID?: string, ...}
			Channel?:   string
			Computer?:  string
			Container?: string
			Security?: {UserID?: string}
		}
		EventData?: [string]: string
		UserData?: {...}
		RenderingInfo?: {...}
		...
	}
}
