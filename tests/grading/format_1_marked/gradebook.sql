BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('138c1deb0cb6408c961396bc9e665eaa','stats','2030-03-02 04:00:00.000000','course');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('3050ce898288490e95cf3b7791a4b496','mean','9254c7e4ade34f5da8a2e7a0be78212b','GradeCell');
INSERT INTO "base_cell" VALUES('727120d97ae146c787ff33f22dbd4ffb','mean','9254c7e4ade34f5da8a2e7a0be78212b','SolutionCell');
INSERT INTO "base_cell" VALUES('bf750b1112aa4721b10e243103ce9ab0','removed','-9254c7e4ade34f5da8a2e7a0be78212b','GradeCell');
INSERT INTO "base_cell" VALUES('594ad5583c1c4385b53a700279212854','removed','-9254c7e4ade34f5da8a2e7a0be78212b','SolutionCell');
INSERT INTO "base_cell" VALUES('137d7c66a5a940b2a3b0653a7cf322b3','outliers','9254c7e4ade34f5da8a2e7a0be78212b','GradeCell');
INSERT INTO "base_cell" VALUES('e06e1bd9acfb4d349ce2ab84970cce9f','outliers','9254c7e4ade34f5da8a2e7a0be78212b','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('5c8134342b1b41e39d763282d3c6deff','dc793baa037e477e94e231be7f154c0c','727120d97ae146c787ff33f22dbd4ffb',NULL,NULL);
INSERT INTO "comment" VALUES('ba12a6ff87b24985ba9f68f8efdacebf','-dc793baa037e477e94e231be7f154c0c','594ad5583c1c4385b53a700279212854',NULL,NULL);
INSERT INTO "comment" VALUES('7d81079c43934f988e0aa819b33b1141','dc793baa037e477e94e231be7f154c0c','e06e1bd9acfb4d349ce2ab84970cce9f',NULL,NULL);
INSERT INTO "comment" VALUES('6c98a7dd32a04c049407660737891483','b50d15ae3d4e46469f9b9a5b2b27d7f3','727120d97ae146c787ff33f22dbd4ffb',NULL,NULL);
INSERT INTO "comment" VALUES('e69feada69e749c9bb4ada39271c76bb','-b50d15ae3d4e46469f9b9a5b2b27d7f3','594ad5583c1c4385b53a700279212854',NULL,NULL);
INSERT INTO "comment" VALUES('9ad32f4aa08f47d5a3e6ec16162012fd','b50d15ae3d4e46469f9b9a5b2b27d7f3','e06e1bd9acfb4d349ce2ab84970cce9f',NULL,NULL);
INSERT INTO "comment" VALUES('2726e32cf08e4c7fb65cf880e8e844c0','62bc60b43b9b4d45bc138eabebfc30a5','727120d97ae146c787ff33f22dbd4ffb',NULL,NULL);
INSERT INTO "comment" VALUES('da142a46a4a94b3892ee8865ab86b205','-62bc60b43b9b4d45bc138eabebfc30a5','594ad5583c1c4385b53a700279212854',NULL,'On a removed level.');
INSERT INTO "comment" VALUES('02c8d4354b174e4a8a2acfed417b06a4','62bc60b43b9b4d45bc138eabebfc30a5','e06e1bd9acfb4d349ce2ab84970cce9f',NULL,NULL);
INSERT INTO "comment" VALUES('70ba8b77da2a4d0fa6f351fccc00bc14','5ec9742e0edd4270b67c41480d0a27ea','727120d97ae146c787ff33f22dbd4ffb',NULL,'Close.');
INSERT INTO "comment" VALUES('a602c7259a5b459f9f3507bbea22ca6b','-5ec9742e0edd4270b67c41480d0a27ea','594ad5583c1c4385b53a700279212854',NULL,NULL);
INSERT INTO "comment" VALUES('a4cafaeb0c1944289d39079b0f7c0fcb','5ec9742e0edd4270b67c41480d0a27ea','e06e1bd9acfb4d349ce2ab84970cce9f',NULL,NULL);
INSERT INTO "comment" VALUES('ce26a815e1204be08b1bf687b30a4eac','9bc6b986890f485cba600318a40bab05','727120d97ae146c787ff33f22dbd4ffb',NULL,NULL);
INSERT INTO "comment" VALUES('2fcbf763c938472287df2850dc69e9e4','-9bc6b986890f485cba600318a40bab05','594ad5583c1c4385b53a700279212854',NULL,NULL);
INSERT INTO "comment" VALUES('8467e285c6a344fab6c5bd25032d3514','9bc6b986890f485cba600318a40bab05','e06e1bd9acfb4d349ce2ab84970cce9f',NULL,'Say why.');
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('5aaf7f5c4307469cbf3d5e3300fbf394','dc793baa037e477e94e231be7f154c0c','3050ce898288490e95cf3b7791a4b496',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ab69e950e4ec446abea1278e39b672e6','-dc793baa037e477e94e231be7f154c0c','bf750b1112aa4721b10e243103ce9ab0',5.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('50724ce748b94693ae093b97c0e20443','dc793baa037e477e94e231be7f154c0c','137d7c66a5a940b2a3b0653a7cf322b3',0.0,9.0,NULL,0);
INSERT INTO "grade" VALUES('e8fd824196bb4f33a1c5b8a020309786','b50d15ae3d4e46469f9b9a5b2b27d7f3','3050ce898288490e95cf3b7791a4b496',90.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('167baf81d7704b8f9df2a78ad54825d1','-b50d15ae3d4e46469f9b9a5b2b27d7f3','bf750b1112aa4721b10e243103ce9ab0',5.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('34bc1a7b6b4346e8ab0af94af299f393','b50d15ae3d4e46469f9b9a5b2b27d7f3','137d7c66a5a940b2a3b0653a7cf322b3',NULL,8.0,NULL,1);
INSERT INTO "grade" VALUES('eeaa9ff2c9124a78b54ee6a8b0c64a13','62bc60b43b9b4d45bc138eabebfc30a5','3050ce898288490e95cf3b7791a4b496',90.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('b6ea7bc65eba45a59ee9ef8056d6dff0','-62bc60b43b9b4d45bc138eabebfc30a5','bf750b1112aa4721b10e243103ce9ab0',5.0,3.0,NULL,0);
INSERT INTO "grade" VALUES('27d5796523144f4f9bba959e8f5b5449','62bc60b43b9b4d45bc138eabebfc30a5','137d7c66a5a940b2a3b0653a7cf322b3',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('6973e92008074e2593a41731fe49aea6','5ec9742e0edd4270b67c41480d0a27ea','3050ce898288490e95cf3b7791a4b496',0.0,45.0,2.5,0);
INSERT INTO "grade" VALUES('d73307c3170e4c9bb0cc346285d3286a','-5ec9742e0edd4270b67c41480d0a27ea','bf750b1112aa4721b10e243103ce9ab0',5.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('95bc952ca9a144158ab9fadb1c2061a5','5ec9742e0edd4270b67c41480d0a27ea','137d7c66a5a940b2a3b0653a7cf322b3',0.0,1.0,NULL,0);
INSERT INTO "grade" VALUES('a7a197333eb449169399e395d223e2a5','9bc6b986890f485cba600318a40bab05','3050ce898288490e95cf3b7791a4b496',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('5dba228c58ab44f6925153fc0b6eec48','-9bc6b986890f485cba600318a40bab05','bf750b1112aa4721b10e243103ce9ab0',5.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('e566caca36274c518dec29ac9296b143','9bc6b986890f485cba600318a40bab05','137d7c66a5a940b2a3b0653a7cf322b3',NULL,6.0,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('3050ce898288490e95cf3b7791a4b496',90.0,'code');
INSERT INTO "grade_cells" VALUES('bf750b1112aa4721b10e243103ce9ab0',5.0,'code');
INSERT INTO "grade_cells" VALUES('137d7c66a5a940b2a3b0653a7cf322b3',10.0,'markdown');
CREATE TABLE grader_record (notebook_id TEXT PRIMARY KEY, digest TEXT, bases TEXT);
INSERT INTO "grader_record" VALUES('dc793baa037e477e94e231be7f154c0c','52781a30d6cc20c711153f3cc2d92c8d76312cfec212fe65f35133046db68842','{"outliers": "b3eeb528d2ad926e", "mean": "485aebb9ae3e676d", "removed": "1aeb14560580c316"}');
INSERT INTO "grader_record" VALUES('b50d15ae3d4e46469f9b9a5b2b27d7f3','c2d16b1da13292dbd217f5899bca7092459018bd4980e52e2412d314486973a0','{"outliers": "ea3db61ca5e4d078", "mean": "485aebb9ae3e676d", "removed": "1aeb14560580c316"}');
INSERT INTO "grader_record" VALUES('62bc60b43b9b4d45bc138eabebfc30a5','406d2ed8799508695ebdc501aaac5abd2306194e4745466e7e1cfe0f023dd14b','{"outliers": "4e2387910f883f53", "mean": "485aebb9ae3e676d", "removed": "1aeb14560580c316"}');
INSERT INTO "grader_record" VALUES('5ec9742e0edd4270b67c41480d0a27ea','c34aff42d69efb03d85edec48ee31f68132a61c8f67041800c8603401a42e421','{"outliers": "5591b6e89d21cf9c", "mean": "8e1bd601c1937de3", "removed": "7c4b9aa66983ae7e"}');
INSERT INTO "grader_record" VALUES('9bc6b986890f485cba600318a40bab05','66510a53b24a3409a627fb59d54ddc6fa87a99bfa7baed97cb74009187aa30ef','{"outliers": "c4071ad30bd348dd", "mean": "8e1bd601c1937de3", "removed": "1aeb14560580c316"}');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('9254c7e4ade34f5da8a2e7a0be78212b','stats','138c1deb0cb6408c961396bc9e665eaa',NULL);
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('727120d97ae146c787ff33f22dbd4ffb');
INSERT INTO "solution_cells" VALUES('594ad5583c1c4385b53a700279212854');
INSERT INTO "solution_cells" VALUES('e06e1bd9acfb4d349ce2ab84970cce9f');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('broken','broken','Student 04',NULL,NULL);
INSERT INTO "student" VALUES('changed','changed','Student 02',NULL,NULL);
INSERT INTO "student" VALUES('late','late','Student 06',NULL,NULL);
INSERT INTO "student" VALUES('overridden','overridden','Student 03',NULL,NULL);
INSERT INTO "student" VALUES('worse','worse','Student 01',NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('98f41a30eed84731a0842cf89b20cb18','138c1deb0cb6408c961396bc9e665eaa','broken','2030-03-02 02:00:00.000000',NULL);
INSERT INTO "submitted_assignment" VALUES('12e01680e2454299ad2119f0be38a994','138c1deb0cb6408c961396bc9e665eaa','changed','2030-03-02 02:00:00.000000',NULL);
INSERT INTO "submitted_assignment" VALUES('f9c83dddf68748c7b7cc2480cff4312c','138c1deb0cb6408c961396bc9e665eaa','late','2030-03-03 02:00:00.000000',NULL);
INSERT INTO "submitted_assignment" VALUES('7baa770686f24f4392e5e295e727b5c5','138c1deb0cb6408c961396bc9e665eaa','overridden','2030-03-01 02:00:00.000000',NULL);
INSERT INTO "submitted_assignment" VALUES('9200467010d04c9a8cd790d32ad4649d','138c1deb0cb6408c961396bc9e665eaa','worse','2030-03-02 02:00:00.000000',NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('dc793baa037e477e94e231be7f154c0c','98f41a30eed84731a0842cf89b20cb18','9254c7e4ade34f5da8a2e7a0be78212b',0,9.0);
INSERT INTO "submitted_notebook" VALUES('b50d15ae3d4e46469f9b9a5b2b27d7f3','12e01680e2454299ad2119f0be38a994','9254c7e4ade34f5da8a2e7a0be78212b',0,0.0);
INSERT INTO "submitted_notebook" VALUES('62bc60b43b9b4d45bc138eabebfc30a5','f9c83dddf68748c7b7cc2480cff4312c','9254c7e4ade34f5da8a2e7a0be78212b',0,10.0);
INSERT INTO "submitted_notebook" VALUES('5ec9742e0edd4270b67c41480d0a27ea','7baa770686f24f4392e5e295e727b5c5','9254c7e4ade34f5da8a2e7a0be78212b',0,0.0);
INSERT INTO "submitted_notebook" VALUES('9bc6b986890f485cba600318a40bab05','9200467010d04c9a8cd790d32ad4649d','9254c7e4ade34f5da8a2e7a0be78212b',0,0.0);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
CREATE INDEX grader_grades ON grade (notebook_id);
CREATE INDEX grader_comments ON comment (notebook_id);
CREATE INDEX grader_notebooks ON submitted_notebook (assignment_id);
COMMIT;
