package refusal

import (
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/setting"
	"github.com/pipec-dev/pipec/runtime/template"
)

// ElasticIndex refuses a name that no index can have. It also keeps an event from choosing one of the cluster's own
// indexes, whose names start with a dot.
func ElasticIndex(w *driver.Output, e *event.Event, index template.Template, name string) (ok bool) {
	problem := setting.IndexProblem(name)
	if problem == "" && name[0] == '.' && index[0].Expr != nil {
		problem = "starts with a dot, as the cluster's own do"
	}
	if problem != "" {
		w.Reject(e, "the name that the template gives the index "+problem)
	}
	return problem == ""
}

// ElasticID refuses an ID for which the cluster would refuse the whole request.
func ElasticID(w *driver.Output, e *event.Event, id string) (ok bool) {
	const longest = 512
	if id == "" || len(id) > longest {
		w.Reject(e, "the id is empty, or longer than 512 bytes")
		return false
	}
	return true
}
