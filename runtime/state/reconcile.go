package state

import "log/slog"

func (f *Folder) reconcile(Changes, *slog.Logger) error { return nil }
