package model

// ReadsPods reports whether the source follows a node's pod logs, and adds the field kubernetes to their events.
func (s *Source) ReadsPods() bool { return s.Driver != nil && s.Driver.Name == "kubernetes" }
