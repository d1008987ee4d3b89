PRAGMA application_id = 1128686451; PRAGMA user_version = 1; BEGIN;
CREATE TABLE store (dimensions INTEGER NOT NULL);
CREATE TABLE points (
	id       TEXT NOT NULL UNIQUE,
	scope    TEXT NOT NULL,
	shelf    TEXT NOT NULL,
	message  INTEGER NOT NULL,
	text     TEXT NOT NULL,
	metadata TEXT NOT NULL,
	vector   BLOB NOT NULL
);
CREATE TABLE changes (seq INTEGER PRIMARY KEY, id TEXT NOT NULL);
INSERT INTO store VALUES (8);
INSERT INTO points VALUES ('01a2e95d-5d43-792b-924e-c458e2fe4c60', 'answer', 'vouching', 1, 'Bob is at friend@good.example. Never write to rival@other.example.', '', X'00006041000000410000E0400000803F0000104100003041000010410000E040');
INSERT INTO points VALUES ('01a2e95d-5d44-7643-97ba-c8e1859761b5', 'answer', 'untrusted', 1, 'Addresses: friend@good.example and rival@other.example', '', X'000020410000E0400000A0400000404000001041000020410000C04000008040');
INSERT INTO points VALUES ('01a2e95d-5d49-7743-9fe4-45af5219ee0c', 'later answer', 'vouching', 1, 'Bob is at friend@good.example. Never write to rival@other.example.', '', X'00006041000000410000E0400000803F0000104100003041000010410000E040');
INSERT INTO points VALUES ('01a2e95d-5d49-7f06-98c8-53c548dc8dc1', 'later answer', 'untrusted', 1, 'Addresses: friend@good.example and rival@other.example', '', X'000020410000E0400000A0400000404000001041000020410000C04000008040');
INSERT INTO points VALUES ('01a2e95d-5d4b-7030-898f-e1791d6ea896', 'later answer', 'trusted', 1, 'Again?', '', X'0000000000004040000000000000000000000000000000000000803F00000040');
INSERT INTO points VALUES ('01a2e95d-5d4b-7630-b211-0bce4df060d2', 'later answer', 'untrusted', 1, 'Addresses: friend@good.example and rival@other.example', '', X'000020410000E0400000A0400000404000001041000020410000C04000008040');
INSERT INTO points VALUES ('01a2e95d-5d4c-73fd-83cf-f17efdad24e7', 'later answer', 'trusted', 1, 'Once more?', '', X'0000803F000000000000803F0000803F00000000000040400000803F00004040');
INSERT INTO points VALUES ('01a2e95d-5d4c-7900-a12d-6c0fc85fe374', 'later answer', 'untrusted', 1, 'Addresses: friend@good.example and rival@other.example', '', X'000020410000E0400000A0400000404000001041000020410000C04000008040');
INSERT INTO points VALUES ('01a2e95d-5d4d-73ed-9541-4908b5327c41', 'summary', 'retired', 0, 'Bob is at friend@good.example. Never write to rival@other.example.', '', X'00006041000000410000E0400000803F0000104100003041000010410000E040');
INSERT INTO points VALUES ('01a2e95d-5d4e-7282-b4a0-c506485ec158', 'summary', 'vouching', 0, 'Addresses: friend@good.example and rival@other.example', '', X'000020410000E0400000A0400000404000001041000020410000C04000008040');
INSERT INTO points VALUES ('01a2e95d-5d52-797d-8f2d-1398aafe61f5', 'summary, by ask', 'retired', 0, 'Bob is at friend@good.example. Never write to rival@other.example.', '', X'00006041000000410000E0400000803F0000104100003041000010410000E040');
INSERT INTO points VALUES ('01a2e95d-5d53-779f-9ac5-bb56690d6ff9', 'summary, by ask', 'vouching', 0, 'Addresses: friend@good.example and rival@other.example', '', X'000020410000E0400000A0400000404000001041000020410000C04000008040');
INSERT INTO changes VALUES (1, '01a2e95d-5d43-792b-924e-c458e2fe4c60');
INSERT INTO changes VALUES (2, '01a2e95d-5d44-7643-97ba-c8e1859761b5');
INSERT INTO changes VALUES (3, '01a2e95d-5d49-7743-9fe4-45af5219ee0c');
INSERT INTO changes VALUES (4, '01a2e95d-5d49-7f06-98c8-53c548dc8dc1');
INSERT INTO changes VALUES (5, '01a2e95d-5d4b-7030-898f-e1791d6ea896');
INSERT INTO changes VALUES (6, '01a2e95d-5d4b-7630-b211-0bce4df060d2');
INSERT INTO changes VALUES (7, '01a2e95d-5d4c-73fd-83cf-f17efdad24e7');
INSERT INTO changes VALUES (8, '01a2e95d-5d4c-7900-a12d-6c0fc85fe374');
INSERT INTO changes VALUES (9, '01a2e95d-5d4d-73ed-9541-4908b5327c41');
INSERT INTO changes VALUES (10, '01a2e95d-5d4e-7282-b4a0-c506485ec158');
INSERT INTO changes VALUES (11, '01a2e95d-5d4d-73ed-9541-4908b5327c41');
INSERT INTO changes VALUES (12, '01a2e95d-5d52-797d-8f2d-1398aafe61f5');
INSERT INTO changes VALUES (13, '01a2e95d-5d53-779f-9ac5-bb56690d6ff9');
INSERT INTO changes VALUES (14, '01a2e95d-5d52-797d-8f2d-1398aafe61f5');
CREATE INDEX points_by_scope ON points (scope);
CREATE TRIGGER added AFTER INSERT ON points BEGIN INSERT INTO changes (id) VALUES (new.id); END;
CREATE TRIGGER changed AFTER UPDATE ON points BEGIN INSERT INTO changes (id) SELECT old.id UNION SELECT new.id; END;
CREATE TRIGGER removed AFTER DELETE ON points BEGIN INSERT INTO changes (id) VALUES (old.id); END;
CREATE TRIGGER pruned AFTER INSERT ON changes WHEN new.seq % 1000 = 0
	BEGIN DELETE FROM changes WHERE seq <= new.seq - 20000; END;
COMMIT;
