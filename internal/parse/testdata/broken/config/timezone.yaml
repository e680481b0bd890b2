timezone: Berlin
