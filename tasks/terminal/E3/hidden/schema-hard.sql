CREATE TABLE scale_units (scale TEXT, since TEXT, unit TEXT);
CREATE TABLE stored_tares (vehicle TEXT, since TEXT, kg INTEGER);
CREATE TABLE fleet (vehicle TEXT, first_day TEXT, last_day TEXT);
