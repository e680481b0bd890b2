package intake_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/intake"
)

func TestABodyPastTheLimitIsTakenOffAClientThatIsSendingIt(t *testing.T) {
	const size = 5 << 20
	for name, test := range map[string]struct {
		expect string
		length int64
		unread int
	}{
		"sent at once":         {"", size, 0},
		"waiting for a signal": {"100-continue", size, size},
		"too long to wait for": {"", 1 << 40, size},
	} {
		body := strings.NewReader(strings.Repeat(" ", size))
		r := httptest.NewRequest(http.MethodPost, "/", body)
		r.Header.Set("Expect", test.expect)
		r.ContentLength = test.length
		refusal := intake.NewRoom(1<<20).Serve(httptest.NewRecorder(), r, intake.Shape{}, nil)
		if refusal.Status != http.StatusRequestEntityTooLarge || body.Len() != test.unread {
			t.Errorf("%s: %v, with %d bytes unread", name, refusal, body.Len())
		}
	}
}
