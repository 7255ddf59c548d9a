package check

import (
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// destination is a template as one output step uses it.
type destination struct {
	step     model.Step
	template *model.Template
}

// spelling is the names that a template can give.
type spelling struct {
	// parts has the possible texts of each part; nil for any.
	parts [][]string
	// certain says that every part always has one of its texts.
	certain bool
	// doubtful follows a mistake in the template, or in what it reads.
	doubtful bool
}

func (c *checker) spell(template *model.Template, scope expr.Scope) spelling {
	holes, ok := c.Template(template, scope)
	s := spelling{certain: ok, doubtful: !ok}
	if !ok {
		s.parts = [][]string{nil}
	}
	for i, hole := range holes {
		var texts []string
		switch {
		case hole == nil:
			texts = []string{template.Parts[i].Text}
		case hole.IsListed() && !hole.Assumed && !hole.May(model.Number): // a number has many spellings
			texts = []string{}
			for value := range hole.Values() {
				text, _ := types.Unquote(value)
				texts = append(texts, text)
			}
		}
		s.parts = append(s.parts, texts)
		s.certain = s.certain && texts != nil && (hole == nil || !hole.MayBeNull())
		s.doubtful = s.doubtful || hole == types.Unknown
	}
	return s
}

// spellingAt gives what is known of a destination so far: at first, only its literal text.
func (c *checker) spellingAt(d destination) spelling {
	if _, known := c.spellings[d]; !known {
		c.quietly(func() { c.spellings[d] = c.spell(d.template, unknownStream.Scope) })
	}
	return c.spellings[d]
}

// fits reports whether the template can give a name.
func (s spelling) fits(name string) bool {
	ends := []int{0}
	for _, texts := range s.parts {
		var next []int
		for end := ends[0]; texts == nil && end <= len(name); end++ {
			next = append(next, end)
		}
		for _, start := range ends {
			for _, text := range texts {
				if strings.HasPrefix(name[start:], text) {
					next = append(next, start+len(text))
				}
			}
		}
		slices.Sort(next)
		if next == nil {
			return false
		}
		ends = slices.Compact(next)
	}
	return ends[len(ends)-1] == len(name)
}

const maxNames = 1 << 16

// names gives every name, unless there are too many or a part can be any text.
func (s spelling) names() ([]string, bool) {
	names := []string{""}
	for _, texts := range s.parts {
		if texts == nil || len(names)*len(texts) > maxNames {
			return nil, false
		}
		var longer []string
		for _, name := range names {
			for _, text := range texts {
				longer = append(longer, name+text)
			}
		}
		names = longer
	}
	return names, true
}

// examples is names, with a made-up value for a part that can be any text.
func (s spelling) examples() []string {
	s.parts = slices.Clone(s.parts)
	for i, texts := range s.parts {
		if texts == nil {
			s.parts[i] = []string{"\uFFFD"}
		}
	}
	names, _ := s.names()
	return names
}

// topicsFitting gives the declared topics that a template can name.
func (c *checker) topicsFitting(s spelling) (topics []*model.Topic) {
	if names, listed := s.names(); listed {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if topic := c.topics.byName[name]; topic != nil {
				topics = append(topics, topic)
			}
		}
		return topics
	}
	for _, topic := range c.spec.Topics {
		if s.fits(topic.Name) {
			topics = append(topics, topic)
		}
	}
	return topics
}
