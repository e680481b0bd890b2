package server

import (
	"net/http"

	"github.com/intentd/intentd/server/internal/describe"
	"github.com/intentd/intentd/spec"
)

// routes returns all that the server answers. Each route needs a row in testdata/permissions.txt.
func routes(config Config) []route {
	const get, post = http.MethodGet, http.MethodPost
	type api = describe.Operation
	all := []route{
		// OpenAPI has these two once for each intent.
		{post, "/v1/intents/{name}/run", toCall, (*Server).serveRun, api{}},
		{post, "/v1/intents/{name}/verify", toCall, (*Server).serveVerify, api{}},

		{get, "/v1/intents", anyToken, (*Server).serveList, api{ID: "listIntents", Summary: "List the intents and their problems", Answer: "IntentList"}},
		{get, "/v1/intents/{name}", anyToken, (*Server).serveIntent, api{ID: "getIntent", Summary: "Show one intent with its schemas", Answer: "IntentDetail"}},

		{get, "/v1/calls/{id}", permitted(spec.MayCall, spec.MayReview), (*Server).serveStoredCall, api{ID: "getCall", Summary: "Show a call and its review", Answer: "StoredCall"}},
		{post, "/v1/calls/{id}/feedback", permitted(spec.MayCall, spec.MayReview), (*Server).serveFeedback, api{
			ID: "giveFeedback", Summary: "Say whether a call's answer was right", Body: "FeedbackRequest", Answer: "StoredCall",
		}},
		{get, "/v1/reviews", permitted(spec.MayReview), (*Server).serveReviews, api{ID: "listReviews", Summary: "List held answers, oldest first", Query: reviewParameters, Answer: "ReviewList"}},
		{post, "/v1/reviews/{id}", permitted(spec.MayReview), (*Server).serveDecision, api{ID: "decide", Summary: "Approve, correct or reject a held answer", Body: "Decision", Answer: "StoredCall", Unprocessable: "RefusedCorrection"}},
		{get, "/v1/stats", permitted(spec.MayOperate), (*Server).serveStats, api{ID: "getStats", Summary: "Sum up the stored calls", Query: statsParameters, Answer: "Stats"}},

		{get, "/v1/revisions", permitted(spec.MayOperate), (*Server).serveRevisions, api{
			ID: "listRevisions", Summary: "List an intent's revisions and how each fared", Answer: "RevisionList",
			Query: []describe.Parameter{{Name: "intent", Description: "The intent's name.", Schema: `{"type": "string", "minLength": 1}`, Required: true}},
		}},
		{post, "/v1/rollback", permitted(spec.MayOperate), (*Server).serveRollback, api{ID: "rollBack", Summary: "Go back to an earlier revision", Body: "RollbackRequest", Answer: "Move"}},
		{post, "/v1/promote", permitted(spec.MayOperate), (*Server).servePromote, api{ID: "promote", Summary: "Give the file's revision all calls", Body: "PromoteRequest", Answer: "Move"}},

		{get, "/console", open, (*Server).serveConsole, api{}},
		{get, "/console/web/{name}", open, (*Server).serveConsoleFile, api{}},
		{get, "/console/session", anyToken, (*Server).serveSession, api{}},
		{post, "/console/session", open, (*Server).serveSignIn, api{}},
		{http.MethodDelete, "/console/session", open, (*Server).serveSignOut, api{}},
		{get, "/console/reviews/{id}", permitted(spec.MayReview), (*Server).serveHeldView, api{}},
		{get, "/console/calls", permitted(spec.MayOperate), (*Server).serveCalls, api{}},
		{get, "/console/changes", permitted(spec.MayOperate), (*Server).serveChanges, api{}},
		{get, "/console/diff", permitted(spec.MayOperate), (*Server).serveDiff, api{}},

		{post, "/mcp", toCall, (*Server).serveMCP, api{}},
		{get, "/mcp", toCall, (*Server).serveMCP, api{}},
		{get, "/openapi.json", anyToken, (*Server).serveOpenAPI, api{}},
		{get, "/healthz", open, (*Server).serveLiveness, api{}},
		{get, "/readyz", open, (*Server).serveReadiness, api{}},
	}
	if config.Metrics != nil {
		all = append(all, route{get, "/metrics", toMonitor, (*Server).serveMetrics, api{}})
	}
	return all
}
