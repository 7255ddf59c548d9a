package sigma

// eventKind is some of the events of one of the services in channels.
type eventKind struct {
	service string
	ids     []int
}

// categories holds the events of each Windows category in Sigma's taxonomy.
var categories = map[string][]eventKind{
	"clipboard_capture":         {{"sysmon", []int{24}}},
	"create_remote_thread":      {{"sysmon", []int{8}}},
	"create_stream_hash":        {{"sysmon", []int{15}}},
	"dns_query":                 {{"sysmon", []int{22}}},
	"driver_load":               {{"sysmon", []int{6}}},
	"file_block_executable":     {{"sysmon", []int{27}}},
	"file_block_shredding":      {{"sysmon", []int{28}}},
	"file_change":               {{"sysmon", []int{2}}},
	"file_delete":               {{"sysmon", []int{23}}},
	"file_delete_detected":      {{"sysmon", []int{26}}},
	"file_event":                {{"sysmon", []int{11}}},
	"file_executable_detected":  {{"sysmon", []int{29}}},
	"image_load":                {{"sysmon", []int{7}}},
	"network_connection":        {{"sysmon", []int{3}}},
	"pipe_created":              {{"sysmon", []int{17, 18}}},
	"process_access":            {{"sysmon", []int{10}}},
	"process_creation":          {{"sysmon", []int{1}}, {"security", []int{4688}}},
	"process_tampering":         {{"sysmon", []int{25}}},
	"process_termination":       {{"sysmon", []int{5}}},
	"ps_classic_provider_start": {{"powershell-classic", []int{600}}},
	"ps_classic_script":         {{"powershell-classic", []int{800}}},
	"ps_classic_start":          {{"powershell-classic", []int{400}}},
	"ps_module":                 {{"powershell", []int{4103}}},
	"ps_script":                 {{"powershell", []int{4104}}},
	"raw_access_thread":         {{"sysmon", []int{9}}},
	"registry_add":              {{"sysmon", []int{12}}},
	"registry_delete":           {{"sysmon", []int{12}}},
	"registry_event":            {{"sysmon", []int{12, 13, 14}}},
	"registry_rename":           {{"sysmon", []int{14}}},
	"registry_set":              {{"sysmon", []int{13}}},
	"sysmon_error":              {{"sysmon", []int{255}}},
	"sysmon_status":             {{"sysmon", []int{4, 16}}},
	"wmi_event":                 {{"sysmon", []int{19, 20, 21}}},
}

// providers holds the categories whose events have no channel, with the provider that traces them.
var providers = map[string]string{
	"file_access": "Microsoft-Windows-Kernel-File",
	"file_rename": "Microsoft-Windows-Kernel-File",
}

// otherEventTypes holds the categories that share Sysmon's event 12, with a pattern for the EventType of the other.
var otherEventTypes = map[string]string{
	"registry_add":    "Delete*",
	"registry_delete": "Create*",
}

// channels holds the channels of each Windows service in Sigma's taxonomy, and of a few more that public rules name.
var channels = map[string][]string{
	"application": {"Application"},
	"application-experience": {
		"Microsoft-Windows-Application-Experience/Program-Telemetry",
		"Microsoft-Windows-Application-Experience/Program-Compatibility-Assistant",
	},
	"applocker": {
		"Microsoft-Windows-AppLocker/MSI and Script",
		"Microsoft-Windows-AppLocker/EXE and DLL",
		"Microsoft-Windows-AppLocker/Packaged app-Deployment",
		"Microsoft-Windows-AppLocker/Packaged app-Execution",
	},
	"appmodel-runtime":      {"Microsoft-Windows-AppModel-Runtime/Admin"},
	"appxdeployment-server": {"Microsoft-Windows-AppXDeploymentServer/Operational"},
	"appxpackaging-om":      {"Microsoft-Windows-AppxPackaging/Operational"},
	"bitlocker":             {"Microsoft-Windows-BitLocker/BitLocker Management"},
	"bits-client":           {"Microsoft-Windows-Bits-Client/Operational"},
	"capi2":                 {"Microsoft-Windows-CAPI2/Operational"},
	"certificateservicesclient-lifecycle-system": {"Microsoft-Windows-CertificateServicesClient-Lifecycle-System/Operational"},
	"codeintegrity-operational":                  {"Microsoft-Windows-CodeIntegrity/Operational"},
	"dhcp":                                       {"Microsoft-Windows-DHCP-Server/Operational"},
	"diagnosis-scripted":                         {"Microsoft-Windows-Diagnosis-Scripted/Operational"},
	"dns-client": {
		"Microsoft-Windows-DNS Client Events/Operational",
		"Microsoft-Windows-DNS-Client/Operational",
	},
	"dns-server":           {"DNS Server"},
	"dns-server-analytic":  {"Microsoft-Windows-DNS-Server/Analytical"},
	"dns-server-audit":     {"Microsoft-Windows-DNS-Server/Audit"},
	"driver-framework":     {"Microsoft-Windows-DriverFrameworks-UserMode/Operational"},
	"firewall-as":          {"Microsoft-Windows-Windows Firewall With Advanced Security/Firewall"},
	"hyper-v-worker":       {"Microsoft-Windows-Hyper-V-Worker"},
	"iis-configuration":    {"Microsoft-IIS-Configuration/Operational"},
	"kernel-event-tracing": {"Microsoft-Windows-Kernel-EventTracing"},
	"kernel-shimengine": {
		"Microsoft-Windows-Kernel-ShimEngine/Operational",
		"Microsoft-Windows-Kernel-ShimEngine/Diagnostic",
	},
	"ldap":                        {"Microsoft-Windows-LDAP-Client/Debug"},
	"lsa-server":                  {"Microsoft-Windows-LSA/Operational"},
	"microsoft-servicebus-client": {"Microsoft-ServiceBus-Client/Operational", "Microsoft-ServiceBus-Client/Admin"},
	"msexchange-management":       {"MSExchange Management"},
	"ntfs":                        {"Microsoft-Windows-Ntfs/Operational"},
	"ntlm":                        {"Microsoft-Windows-NTLM/Operational"},
	"openssh":                     {"OpenSSH/Operational"},
	"powershell":                  {"Microsoft-Windows-PowerShell/Operational", "PowerShellCore/Operational"},
	"powershell-classic":          {"Windows PowerShell"},
	"printservice-admin":          {"Microsoft-Windows-PrintService/Admin"},
	"printservice-operational":    {"Microsoft-Windows-PrintService/Operational"},
	"security":                    {"Security"},
	"security-mitigations": {
		"Microsoft-Windows-Security-Mitigations/Kernel Mode",
		"Microsoft-Windows-Security-Mitigations/User Mode",
	},
	"sense":                                {"Microsoft-Windows-SENSE/Operational"},
	"servicebus-client":                    {"Microsoft-ServiceBus-Client/Operational", "Microsoft-ServiceBus-Client/Admin"},
	"shell-core":                           {"Microsoft-Windows-Shell-Core/Operational"},
	"smbclient-connectivity":               {"Microsoft-Windows-SmbClient/Connectivity"},
	"smbclient-security":                   {"Microsoft-Windows-SmbClient/Security"},
	"smbserver-connectivity":               {"Microsoft-Windows-SMBServer/Connectivity"},
	"sysmon":                               {"Microsoft-Windows-Sysmon/Operational"},
	"system":                               {"System"},
	"taskscheduler":                        {"Microsoft-Windows-TaskScheduler/Operational"},
	"terminalservices-localsessionmanager": {"Microsoft-Windows-TerminalServices-LocalSessionManager/Operational"},
	"vhdmp":                                {"Microsoft-Windows-VHDMP/Operational"},
	"windefend":                            {"Microsoft-Windows-Windows Defender/Operational"},
	"wmi":                                  {"Microsoft-Windows-WMI-Activity/Operational"},
}
