"""One queue of jobs, the workers that run them, and what is kept between runs."""
