"""What happens at a counter: checks with their records and rules, reviews, and enrolment by a clerk."""
