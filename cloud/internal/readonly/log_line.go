package readonly

import "context"

// Log writes a line to the context's log of requests, if it has one. It serves a
// source whose SDK brings its own client.
func Log(ctx context.Context, line string) {
	if log, _ := ctx.Value(logKey{}).(func(string)); log != nil {
		log(line)
	}
}
