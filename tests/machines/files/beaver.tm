1RB1LB_1LA1RZ # à deux états
