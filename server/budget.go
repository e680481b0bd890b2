package server

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

// setBudget is not undone when a token is revoked, which would set its queued calls free.
func (s *Server) setBudget(token spec.Token) error {
	if s.config.Store != nil {
		return s.config.Store.SetBudget(token.Name, token.Budget)
	} else if token.Budget != (spec.Budget{}) {
		return errors.New("its budget needs a store to count in, and this service has none; name one with --store, or remove the budget")
	}
	return nil
}

// billTo puts a call under its caller's name and on its bill.
func (s *Server) billTo(caller *guard.Caller) engine.Option {
	if s.config.Store == nil {
		return engine.WithCaller(caller.Name)
	}
	return s.config.Store.BillTo(caller.Name)
}

// checkBudget returns nil if the caller may make a call now.
func (s *Server) checkBudget(ctx context.Context, caller *guard.Caller) *problem.Problem {
	if s.config.Store == nil {
		return nil
	}
	if err := s.config.Store.CheckBudget(ctx, caller.Name); err != nil {
		return s.budgetRefusal(ctx, caller, err)
	}
	return nil
}

// budgetRefusal takes an error of [store.Store.CheckBudget].
func (s *Server) budgetRefusal(ctx context.Context, caller *guard.Caller, err error) *problem.Problem {
	refusal := problem.New(http.StatusServiceUnavailable,
		"The token `%s` has a budget, and the store that counts it cannot be reached. No model was called. Try again shortly.", caller.Name)
	refusal.RetryAfter = time.Second
	if spent, ok := errors.AsType[*store.BudgetError](err); ok {
		refusal = problem.New(http.StatusTooManyRequests, "The token %v. Wait until then, or have its `budget` raised in the server's intentd.yaml.", spent)
		refusal.RetryAfter = max(time.Until(spent.Until), time.Second)
	}
	if ctx.Err() == nil {
		// A caller that is refused tends to ask again and again.
		minute := strconv.Itoa(refusal.Status) + time.Now().Truncate(time.Minute).String()
		if last, _ := s.refusalsLogged.Swap(caller.Name, minute); last != minute {
			s.config.Logger.WarnContext(ctx, "calls under a budget are being refused", "caller", caller.Name, "reason", err)
		}
	}
	return refusal
}
