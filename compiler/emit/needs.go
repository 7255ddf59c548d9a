package emit

import (
	"os"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// Need is a variable that a program reads at start-up.
type Need struct {
	Name     string
	IsSecret bool
	Default  *string
	part     plan.Part
}

func (g *generator) need(need Need) {
	need.part = g.part
	g.needs = append(g.needs, need)
}

// Needs gives the environment variables that a deployment reads, and the parts that it runs. The name "" stands for the
// whole program. A variable has a Default only if every use of it has one.
func Needs(spec *model.Spec, deployment string) (needs []Need, parts []plan.Part) {
	g := newGenerator(spec)
	g.wiring()
	isLeftOut := func(part plan.Part) bool {
		names, isLimited := g.plan.Deployments[part]
		return isLimited && deployment != "" && !slices.Contains(names, deployment)
	}
	for _, need := range g.needs {
		if isLeftOut(need.part) {
			continue
		}
		i := slices.IndexFunc(needs, func(other Need) bool { return other.Name == need.Name })
		if i < 0 {
			needs = append(needs, need)
		} else if need.Default == nil {
			needs[i].Default = nil
			needs[i].IsSecret = needs[i].IsSecret || need.IsSecret
		}
	}
	return needs, slices.DeleteFunc(g.plan.Parts, isLeftOut)
}

// TrialEnvironment gives the environment for the program that Trial gives: that of this process, without the PIPEC_
// variables that set a program's flags. Each secret has its own name as its value, and never the real one.
func TrialEnvironment(spec *model.Spec) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PIPEC_") })
	needs, _ := Needs(spec, "")
	for _, need := range needs {
		if need.IsSecret {
			env = append(env, need.Name+"="+need.Name)
		}
	}
	return env
}
