package background

import "testing"

func TestWorkRunsBeforeItIsWaitedFor(t *testing.T) {
	begun := make(chan bool)
	wait := Start(func() int { close(begun); return 7 })
	<-begun
	if got := wait(); got != 7 {
		t.Errorf("got %d, want 7", got)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	begun := make(chan bool)
	wait := Start(func() int { close(begun); panic("broken") })
	<-begun
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v, want the work's panic", cause)
		}
	}()
	wait()
}
