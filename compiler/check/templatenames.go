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

// possibleNames describes the names that a template can give.
type possibleNames struct {
	// parts has the possible texts of each part; nil for any.
	parts [][]string
	// certain says that no part can be null, or any text but those listed.
	certain bool
	// doubtful is set after a mistake in the template, or in what it reads. Nothing more is then reported about it.
	doubtful bool
}

// namesOf types a template, and gives its possible names.
func (c *checker) namesOf(template *model.Template, scope expr.Scope) possibleNames {
	holes, ok := c.Template(template, scope)
	s := possibleNames{certain: ok, doubtful: !ok}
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

// namesAt gives what is known so far of the names at a destination. At first that is only the template's literal text.
func (c *checker) namesAt(d destination) possibleNames {
	_, known := c.templateNames[d]
	if !known {
		c.quietly(func() { c.templateNames[d] = c.namesOf(d.template, unknownStream.Scope) })
	}
	return c.templateNames[d]
}

// fits reports whether the template can give a name.
func (s possibleNames) fits(name string) bool {
	// ends has the offsets in name at which the parts so far can end, in ascending order.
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

// maxNames is the most names that are listed one by one.
const maxNames = 1 << 16

// names gives every name, unless there are too many or a part can be any text.
func (s possibleNames) names() ([]string, bool) {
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
func (s possibleNames) examples() []string {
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
func (c *checker) topicsFitting(s possibleNames) (topics []*model.Topic) {
	names, listed := s.names()
	if listed {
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
