package cloud

import (
	"context"

	"github.com/tffit/tffit/cloud/internal/readonly"
)

// WithRequestLog has sources describe each request to log: its method, URL,
// status and time, but no header, body or query value. Calls may overlap.
func WithRequestLog(ctx context.Context, log func(line string)) context.Context {
	return readonly.WithLog(ctx, log)
}
