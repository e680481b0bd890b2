package store

// ReviewStatus is how far the review of a held answer has come.
type ReviewStatus string

// The statuses. Only Pending ever changes.
const (
	Pending   ReviewStatus = "pending"
	Approved  ReviewStatus = "approved"
	Corrected ReviewStatus = "corrected"
	Rejected  ReviewStatus = "rejected"
	Expired   ReviewStatus = "expired" // nobody decided within keep_days
)
