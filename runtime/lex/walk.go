package lex

import "iter"

// StringEnd gives the index after the string whose opening quote is at i.
func StringEnd(json string, i int) int {
	for i++; i+8 <= len(json); i += 8 {
		found := MarkQuoteOrBackslash(Word(json[i : i+8]))
		if found == 0 {
			continue
		}
		i += FirstMarked(found)
		if json[i] == '"' {
			return i + 1
		}
		return escapedEnd(json, i)
	}
	return tailEnd(json, i)
}

// escapedEnd is StringEnd from a backslash at i. It does not stop at each escape, since JSON inside a string has one
// every few bytes.
func escapedEnd(json string, i int) int {
	// carried marks a word's first byte, if the word before has ended with the start of an escape.
	var carried uint64
	for ; i+8 <= len(json); i += 8 {
		word := Word(json[i : i+8])
		starts := markEvery(word, '\\')
		escaped := starts<<8 | carried
		for starts&escaped != 0 {
			// The first backslash that is itself escaped starts nothing.
			doubled := starts & escaped
			starts &^= doubled & -doubled
			escaped = starts<<8 | carried
		}
		quotes := markEvery(word, '"') &^ escaped
		if quotes != 0 {
			return i + FirstMarked(quotes) + 1
		}
		carried = starts >> 56
	}
	if carried != 0 {
		i++
	}
	return tailEnd(json, i)
}

// tailEnd is StringEnd from i, byte by byte, for the end of a text where no whole word is left.
func tailEnd(json string, i int) int {
	for ; json[i] != '"'; i++ {
		if json[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// Key gives the text of the key whose opening quote is at i, and the index of the colon after it.
func Key(json string, i int) (key string, colon int) {
	for at := i + 1; at+8 <= len(json); at += 8 {
		found := MarkQuoteOrBackslash(Word(json[at : at+8]))
		if found == 0 {
			continue
		}
		at += FirstMarked(found)
		if json[at] == '"' {
			return json[i+1 : at], at + 1
		}
		break
	}
	colon = StringEnd(json, i)
	return KeyText(json[i:colon]), colon
}

// ValueEnd gives the index after the value that starts at i.
func ValueEnd(json string, i int) int {
	switch json[i] {
	case '"':
		return StringEnd(json, i)
	case '{', '[':
		return containerEnd(json, i)
	}
	for i < len(json) && json[i] != ',' && json[i]|0x20 != '}' { // setting bit 0x20 turns ']' into '}'
		i++
	}
	return i
}

func containerEnd(json string, i int) int {
	for depth := 0; ; i++ {
		switch json[i] {
		case '"':
			i = StringEnd(json, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
}

// Members yields each quoted key of an object, with its value.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for i := 1; i < len(object)-1; {
			colon := StringEnd(object, i)
			end := ValueEnd(object, colon+1)
			if !yield(object[i:colon], object[colon+1:end]) {
				return
			}
			i = end + 1
		}
	}
}

// Elements yields each element of an array.
func Elements(array string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 1; i < len(array)-1; {
			end := ValueEnd(array, i)
			if !yield(array[i:end]) {
				return
			}
			i = end + 1
		}
	}
}

// Member gives the value of an object's key, or "".
func Member(object, key string) string {
	for i := 1; i < len(object)-1; {
		name, colon := Key(object, i)
		end := ValueEnd(object, colon+1)
		if name == key {
			return object[colon+1 : end]
		}
		i = end + 1
	}
	return ""
}

// Separate appends the comma that goes before the next member or element of an unfinished container.
func Separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}

// AppendKey appends a quoted key to an unfinished object, with its comma and colon.
func AppendKey(dst []byte, quoted string) []byte {
	return append(append(Separate(dst), quoted...), ':')
}
