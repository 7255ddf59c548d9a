package value

import "github.com/pipec-dev/pipec/runtime/lex"

// Label gives the text that a routing rule or a topic's name matches: that of a string, or the JSON of a
// number or boolean. Other values have none.
func (c *Context) Label(v Value) (string, bool) {
	if v.Kind()&(KindString|KindNumber|KindBool) == 0 {
		return "", false
	}
	return c.Format(v), true
}

// Spell joins the Labels of a template's parts. It gives "" if any part has no Label.
func (c *Context) Spell(parts ...Value) string {
	name := c.Buffer()
	for _, part := range parts {
		label, ok := c.Label(part)
		if !ok {
			return ""
		}
		*name = append(*name, label...)
	}
	return lex.View(*name)
}

// Sentence joins the parts of a message for people. A part that is no string is written as JSON.
func (c *Context) Sentence(parts ...Value) string {
	sentence := c.Buffer()
	for _, part := range parts {
		*sentence = append(*sentence, c.Format(part)...)
	}
	return Finish(sentence)
}
