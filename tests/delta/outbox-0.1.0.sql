-- The rows that 0.1.0 wrote for the events e1 to e3 of session s1, with Delta not installed.
INSERT INTO "arrivals" VALUES(X'24CDB1245ADFE0197BB3508DB5742E09',0);
INSERT INTO "arrivals" VALUES(X'564B47D1C78E6CD8454029E6F12FCA23',0);
INSERT INTO "arrivals" VALUES(X'9025DADED3E83569F877C43C338B179A',0);
INSERT INTO "arrivals" VALUES(X'EF7244EEF5BC4BB8A908B62BE8035456',-1);
INSERT INTO "outbox" VALUES('s1',1,'{"schemaVersion":1,"sequence":1,"update":{"sessionUpdate":"session_info_update","title":"Trim the post"}}');
INSERT INTO "outbox" VALUES('s1',2,'{"schemaVersion":1,"sequence":2,"update":{"sessionUpdate":"user_message","messageId":"m2","content":[{"type":"text","text":"Trim the post"}]}}');
INSERT INTO "outbox" VALUES('s1',3,'{"schemaVersion":1,"sequence":3,"update":{"sessionUpdate":"tool_call_update","toolCallId":"0","name":"read","title":"read","kind":"other","status":"in_progress","rawInput":{"path":"a.md"}}}');
INSERT INTO "outbox" VALUES('s1',4,'{"schemaVersion":1,"sequence":4,"update":{"sessionUpdate":"tool_call_update","toolCallId":"0","status":"completed","content":[{"type":"content","content":{"type":"text","text":"one"}}]}}');
INSERT INTO "settings" VALUES('delta.recording','2027-01-02T16:49:35.911Z');
INSERT INTO "settings" VALUES('delta.told','');
INSERT INTO "threads" VALUES('s1','ad0bbc8b659073aa6b46ff39392d1fc7',NULL,NULL,'Trim the post',5,1798908575977,NULL,NULL,'Delta is not installed',0,1,1798908578021);
PRAGMA user_version = 1;
