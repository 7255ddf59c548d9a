package instant

// NameMeaning says what is known of a word that stands where a zone's name may.
type NameMeaning uint8

const (
	// NotAName is a word that is not known as the name of a zone.
	NotAName NameMeaning = iota
	// Ambiguous is a name with several meanings, such as CST, of which the given zone uses none.
	Ambiguous
	// Resolved is a name whose offset is known.
	Resolved
)

const (
	minute = 60
	hour   = 60 * minute
)

// OffsetOfName gives the seconds by which the zone with this abbreviation, in capitals, is ahead of UTC. wall is the
// wall time (see Zone.Unix) that the name stands beside, and may be off by some days.
//
// A name that z uses around that time means what it means there. Any other must have one meaning. z may be nil.
func (z *Zone) OffsetOfName(name string, wall int64) (offset int64, meaning NameMeaning) {
	offset, meaning = commonMeaning(name)
	isUTC := meaning == Resolved && offset == 0
	if z == nil || z == UTC || isUTC {
		return offset, meaning
	}
	// The other seasons count too, as some senders write CST all year.
	const season = 91 * SecondsPerDay
	for _, distance := range [...]int64{0, -season, season, -2 * season, 2 * season} {
		inForce := z.periodAt(wall + distance)
		if inForce.name == name {
			return inForce.offset, Resolved
		}
	}
	return offset, meaning
}

// commonMeaning knows the abbreviations of the IANA time zone database, and those that devices still send though the
// database has replaced them with numbers.
func commonMeaning(name string) (offset int64, meaning NameMeaning) {
	switch name {
	case "ACT", "AMST", "AMT", "AST", "BST", "CDT", "CST", "ECT", "GST", "IST", "SST", "WST": //nolint:misspell // a zone's name
		return 0, Ambiguous
	case "HST":
		offset = -10 * hour
	case "AKST", "HDT":
		offset = -9 * hour
	case "PST", "AKDT":
		offset = -8 * hour
	case "MST", "PDT":
		offset = -7 * hour
	case "MDT":
		offset = -6 * hour
	case "EST", "COT", "PET":
		offset = -5 * hour
	case "EDT", "CLT":
		offset = -4 * hour
	case "NST":
		offset = -3*hour - 30*minute
	case "ADT", "ART", "BRT", "CLST", "UYT":
		offset = -3 * hour
	case "NDT":
		offset = -2*hour - 30*minute
	case "BRST":
		offset = -2 * hour
	case "UTC", "GMT", "UT", "Z", "WET":
		offset = 0
	case "CET", "MET", "MEZ", "WAT", "WEST":
		offset = 1 * hour
	case "CEST", "CEDT", "MEST", "MESZ", "CAT", "EET", "SAST":
		offset = 2 * hour
	case "EEST", "EEDT", "EAT", "IDT", "MSK", "TRT":
		offset = 3 * hour
	case "IRST":
		offset = 3*hour + 30*minute
	case "MSD":
		offset = 4 * hour
	case "PKT":
		offset = 5 * hour
	case "NPT":
		offset = 5*hour + 45*minute
	case "ICT", "WIB":
		offset = 7 * hour
	case "AWST", "HKT", "MYT", "PHT", "SGT", "WITA":
		offset = 8 * hour
	case "AWDT", "JST", "KST", "WIT":
		offset = 9 * hour
	case "ACST":
		offset = 9*hour + 30*minute
	case "AEST", "ChST":
		offset = 10 * hour
	case "ACDT":
		offset = 10*hour + 30*minute
	case "AEDT":
		offset = 11 * hour
	case "NZST":
		offset = 12 * hour
	case "NZDT":
		offset = 13 * hour
	default:
		return 0, NotAName
	}
	return offset, Resolved
}
